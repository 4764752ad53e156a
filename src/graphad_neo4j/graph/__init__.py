"""The graph in memory: flat arrays, the user's ids, and the ways to build one."""

from graphad_neo4j.graph.model import Graph

__all__ = ["Graph"]

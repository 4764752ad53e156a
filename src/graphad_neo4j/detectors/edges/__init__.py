"""Odd single relationships."""

from graphad_neo4j.detectors.edges.method import Edges

__all__ = ["Edges"]

"""Nodes that break with their own past."""

from graphad_neo4j.detectors.changes.method import Changes

__all__ = ["Changes"]

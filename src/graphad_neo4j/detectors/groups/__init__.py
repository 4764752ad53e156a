"""Suspicious groups of nodes."""

from graphad_neo4j.detectors.groups.method import Groups

__all__ = ["Groups"]

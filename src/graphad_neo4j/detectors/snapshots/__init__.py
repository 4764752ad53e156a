"""Whole graphs that are unlike the others: time windows, branches, cases or components."""

from graphad_neo4j.detectors.snapshots.method import Snapshots

__all__ = ["Snapshots"]

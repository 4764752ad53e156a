"""Cheap signals: disagreement with the neighbours, and oddness of the features alone."""

from graphad_neo4j.detectors.signals.method import Signals

__all__ = ["Signals"]

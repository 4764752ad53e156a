"""Flows: money followed through time."""

from graphad_neo4j.detectors.flows.method import Flows

__all__ = ["Flows"]

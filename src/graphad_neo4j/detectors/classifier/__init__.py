"""Learning from known cases."""

from graphad_neo4j.detectors.classifier.method import Classifier

__all__ = ["Classifier"]

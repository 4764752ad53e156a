"""OddBall: nodes whose neighbourhood breaks the laws that the rest of the graph obeys."""

from graphad_neo4j.detectors.oddball.detector import OddBall

__all__ = ["OddBall"]

"""DONE and AdONE (Bandyopadhyay, Lokesh, Vivek and Murty, WSDM 2020), without an n × n matrix."""

from graphad_neo4j.detectors.done.method import Done

__all__ = ["Done"]

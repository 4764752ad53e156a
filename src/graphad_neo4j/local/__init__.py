"""A real Neo4j Community server on this machine, with no Docker and no Java to install."""

from graphad_neo4j.local.home import default_env_file, default_home
from graphad_neo4j.local.server import LocalServer, Status
from graphad_neo4j.local.versions import DEFAULT_VERSION, VERSIONS

__all__ = [
    "DEFAULT_VERSION",
    "VERSIONS",
    "LocalServer",
    "Status",
    "default_env_file",
    "default_home",
]

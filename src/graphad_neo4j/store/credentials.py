"""Where to connect, and as whom: from arguments, a credentials file or the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from graphad_neo4j.errors import InputError
from graphad_neo4j.local import default_env_file


@dataclass(frozen=True)
class Credentials:
    uri: str
    database: str | None
    auth: Any = field(repr=False)


def find_credentials(
    uri: str | None, auth: Any, database: str | None, env_file: str | Path | None
) -> Credentials:
    """Arguments win. A file stands in for the environment, so that two servers never mix."""
    variables: Mapping[str, str | None] = os.environ
    if uri and variables.get("NEO4J_URI", uri) != uri:
        variables = {}  # they describe another server, whose password must not go to this one
    if env_file is None and not uri and not variables.get("NEO4J_URI"):
        env_file = default_env_file()
        if not env_file.exists():
            raise InputError(
                "No database to connect to. Set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD, "
                "pass --env-file (env_file=), or start one with: graphad local start"
            )
    if env_file is not None:
        variables = _read(Path(env_file))
    uri = uri or variables.get("NEO4J_URI")
    if not uri:
        raise InputError(f"{env_file} has no line NEO4J_URI=...")
    if "@" in uri:
        raise InputError(
            "The address holds a user name or password. Put them in NEO4J_USERNAME and "
            "NEO4J_PASSWORD instead."
        )
    if auth is None and (password := variables.get("NEO4J_PASSWORD")):
        auth = (variables.get("NEO4J_USERNAME") or variables.get("NEO4J_USER") or "neo4j", password)
    return Credentials(uri, database or variables.get("NEO4J_DATABASE") or None, auth)


def _read(path: Path) -> Mapping[str, str | None]:
    try:
        with path.expanduser().open(encoding="utf-8-sig") as stream:
            return dotenv_values(stream=stream, interpolate=False)
    except OSError as error:
        raise InputError(f"Cannot read the credentials file {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"The credentials file {path} is not UTF-8 text.") from None

"""What goes into neo4j.conf: free loopback ports, no telemetry, and the caller's own settings."""

import re
import socket
from collections.abc import Mapping
from contextlib import ExitStack

from graphad_neo4j.errors import InputError
from graphad_neo4j.local.home import HOST, State
from graphad_neo4j.local.versions import VERSIONS

_DEFAULTS = {
    "server.directories.import": "import",  # or LOAD CSV could read any file of the user's
    "db.tx_log.preallocate": "false",  # 256 MB for each database, even an empty one
    "db.tx_log.rotation.retention_policy": "keep_none",  # only backups need old logs
    # Browser's page loads analytics and fonts from elsewhere, whatever the telemetry switches say.
    "dbms.security.http_static_content_security_policy_header": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; object-src 'none'; frame-ancestors 'none'; "
        f"connect-src 'self' ws://{HOST}:* ws://localhost:*"
    ),
}
_LEAST_HEAP_MB = 128  # with much less, a start hangs rather than fails


def check_heap(heap: str) -> None:
    size = re.fullmatch(r"([0-9]+)([mg])", heap.lower())
    if not size:
        raise InputError(f"The heap size must look like 512m or 4g, not {heap!r}.")
    if int(size[1]) * (1024 if size[2] == "g" else 1) < _LEAST_HEAP_MB:
        raise InputError(f"Neo4j needs a heap of at least {_LEAST_HEAP_MB}m, not {heap}.")


def free_ports(*preferred: int) -> list[int]:
    """Each preferred port if it is free, and otherwise, or for 0, some other free port."""
    with ExitStack() as held:

        def hold(port: int) -> int:
            try:
                return int(held.enter_context(socket.create_server((HOST, port))).getsockname()[1])
            except OSError:
                if not port:
                    raise
                return 0

        kept = [port and hold(port) for port in preferred]
        return [port or hold(0) for port in kept]


def compose(state: State, extra: Mapping[str, object]) -> dict[str, str]:
    version = VERSIONS[state.version]
    fixed = dict.fromkeys(version.telemetry_switches, "false") | {
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.directories.data": "data",
    }
    for connector, port in (("bolt", state.bolt_port), ("http", state.http_port)):
        fixed[f"server.{connector}.enabled"] = "true"
        fixed[f"server.{connector}.listen_address"] = f"{HOST}:{port}"
        fixed[f"server.{connector}.advertised_address"] = f"{HOST}:{port}"

    chosen = {key: _as_text(value) for key, value in extra.items()}
    for key, value in chosen.items():
        if key in fixed:
            raise InputError(f"The setting {key} is graphad's to choose on a local server.")
        if len(f"{key}={value}".splitlines()) > 1:
            raise InputError(f"The setting {key!r} must fit on one line.")
    return _DEFAULTS | version.defaults | chosen | fixed


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)

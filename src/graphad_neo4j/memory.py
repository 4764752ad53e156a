"""Refusing a job that cannot fit in memory, before it starts."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from graphad_neo4j.errors import InputError, TooLargeError

LIMIT_VARIABLE = "GRAPHAD_MEMORY_GB"
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available() -> int:
    """Bytes that this process may still take."""
    used = psutil.Process().memory_info().rss
    if limit := os.environ.get(LIMIT_VARIABLE):
        try:
            return max(0, int(float(limit) * 1e9) - used)
        except ValueError:
            raise InputError(f"{LIMIT_VARIABLE} must be a number, not {limit!r}.") from None
    free = psutil.virtual_memory().available
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(file).read_text()) - used)
    return max(0, free)


def require(needed: int, nodes: int, relationships: int) -> None:
    if needed > (free := available()):
        raise TooLargeError(
            f"{nodes:,} nodes and {relationships:,} relationships need about {needed / 1e9:.2f} GB "
            f"of memory, and {free / 1e9:.2f} GB is free. Choose fewer labels, types, features or "
            f"methods, or a time range. {LIMIT_VARIABLE} sets the memory that graphad counts on."
        )

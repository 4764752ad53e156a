"""One call's traffic in the runner: frames out, and replies to the threads that wait for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from queue import SimpleQueue
from threading import Lock
from typing import Any, BinaryIO, TypeAlias

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.store.connection import BatchTooLargeError
from graphad_neo4j.worker.packing import Unpacker, pack
from graphad_neo4j.worker.protocol import LARGEST_SENT, Kind, frame

Replies: TypeAlias = "SimpleQueue[tuple[int, Unpacker]]"

_numbers = count()
"""Unique across calls, so that a late reply to one call cannot reach the next."""


class Channel:
    def __init__(self, out: BinaryIO) -> None:
        self._out: BinaryIO | None = out
        self._lock = Lock()
        self._waiting: dict[int, Replies] = {}

    def send(self, kind: Kind, *values: Any) -> None:
        if len(body := pack(*values)) > LARGEST_SENT:
            raise BatchTooLargeError(f"The plugin takes {LARGEST_SENT >> 20} MB at a time at most.")
        self._write(kind, body)

    def close(self, failure: str | None) -> None:
        """A thread that is left over from this call can never speak to the next caller."""
        kind = Kind.FAILED if failure else Kind.END
        with suppress(DatabaseError):
            self._write(kind, (failure or "").encode(errors="replace"))

    @contextmanager
    def asking(self, *request: Any) -> Iterator[Replies]:
        number = next(_numbers)
        self._waiting[number] = SimpleQueue()
        try:
            self.send(Kind.STATEMENT, number, *request)
            yield self._waiting[number]
        finally:
            del self._waiting[number]

    def deliver(self, kind: int, body: bytes) -> None:
        reply = Unpacker(body)
        if replies := self._waiting.get(reply.next()):
            replies.put((kind, reply))

    def _write(self, kind: Kind, body: bytes) -> None:
        with self._lock:
            if self._out is None:
                raise DatabaseError("The call is over.")
            try:
                self._out.write(frame(kind, body))
                self._out.flush()
            except OSError:
                raise DatabaseError("The worker has ended.") from None
            if kind in (Kind.END, Kind.FAILED):
                self._out = None

"""A computing process. It takes one call after another from its parent, and dies with it."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import BinaryIO

from graphad_neo4j import progress
from graphad_neo4j.errors import GraphadError
from graphad_neo4j.worker.channel import Channel
from graphad_neo4j.worker.keys import in_cypher_terms
from graphad_neo4j.worker.packing import Unpacker
from graphad_neo4j.worker.procedures import Call
from graphad_neo4j.worker.protocol import HEADER, HEARTBEAT_SECONDS, Kind

log = logging.getLogger("graphad.worker")


def main() -> None:
    # Frames get descriptors of their own, so that no library can print into them.
    source, out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdin.close()
    calls: SimpleQueue[tuple[Channel, bytes]] = SimpleQueue()
    Thread(target=_listen, args=(source, out, calls), daemon=True).start()
    while True:
        channel, call = calls.get()
        channel.close(answer(channel, call))


def _listen(source: BinaryIO, out: BinaryIO, calls: SimpleQueue[tuple[Channel, bytes]]) -> None:
    try:
        while header := source.read(HEADER.size):
            kind, size = HEADER.unpack(header)
            if kind == Kind.CALL:
                channel = Channel(out)
                calls.put((channel, source.read(size)))
            else:
                channel.deliver(kind, source.read(size))
    finally:
        os._exit(0)


def answer(channel: Channel, call: bytes) -> str | None:
    """What went wrong, if anything did."""
    try:
        with _heartbeat(channel):
            fields = Unpacker(call)
            Call(channel, fields.next(), fields.next(), fields.next(), fields.next()).run()
    except GraphadError as error:
        return in_cypher_terms(str(error))
    except MemoryError:
        return "The worker ran out of memory. Choose a smaller projection, or give it more."
    except Exception as error:
        log.exception("A call failed.")
        return f"The worker failed with {type(error).__name__}. Its log has the details."
    return None


@contextmanager
def _heartbeat(channel: Channel) -> Iterator[None]:
    """Tell the plugin the innermost step, again and again, so that silence means a hang."""
    steps: list[tuple[str, float | None, list[float]]] = [("Computing", None, [])]
    over = Event()

    @contextmanager
    def listener(description: str, total: float | None) -> Iterator[progress.Advance]:
        amounts: list[float] = []
        steps.append((description, total, amounts))
        try:
            yield amounts.append
        finally:
            steps.pop()

    def beat() -> None:
        with suppress(GraphadError):
            while not over.wait(HEARTBEAT_SECONDS):
                description, total, amounts = steps[-1]
                channel.send(Kind.PROGRESS, description, sum(amounts) / total if total else None)

    Thread(target=beat, daemon=True).start()
    try:
        with progress.listening(listener):
            yield
    finally:
        over.set()


if __name__ == "__main__":
    main()

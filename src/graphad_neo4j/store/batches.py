"""Work in batches that size themselves to what the server can take."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event, Lock
from typing import Generic, TypeVar

from graphad_neo4j import progress
from graphad_neo4j.store.connection import CALLED_OFF, BatchTooLargeError

Value = TypeVar("Value")

# A slow batch holds its locks long, and keeps Ctrl-C waiting.
_SLOW_SECONDS, _QUICK_SECONDS = 2.0, 0.5


def in_batches(
    description: str,
    total: int,
    work: Callable[[slice], Value],
    *,
    largest: int,
    threads: int = 1,
    rate: float | None = None,
) -> list[Value]:
    """`work` on slices that cover `range(total)`, at no more than `rate` items a second."""
    if total == 0:
        return []
    if rate is not None:
        largest, threads = max(1, min(largest, int(rate / 4))), 1
    with progress.step(description, total) as advance, ThreadPoolExecutor(threads) as pool:
        batches = _Batches(total, work, largest, rate, advance)
        try:
            workers = [pool.submit(batches.drain) for _ in range(threads)]
            for worker in wait(workers, return_when=FIRST_EXCEPTION).done:
                worker.result()
        finally:
            batches.stopped.set()
    return [value for _, value in sorted(batches.done.items())]


class _Batches(Generic[Value]):
    def __init__(
        self,
        total: int,
        work: Callable[[slice], Value],
        largest: int,
        rate: float | None,
        advance: progress.Advance,
    ) -> None:
        self.work, self.rate, self.advance = work, rate, advance
        self.size = self.largest = largest
        self.pending = [slice(0, total)]
        self.done: dict[int, Value] = {}
        self.stopped = Event()
        self.lock = Lock()

    def drain(self) -> None:
        CALLED_OFF.set(self.stopped)
        while not self.stopped.is_set() and (batch := self._take()):
            size, started = batch.stop - batch.start, time.monotonic()
            try:
                self.done[batch.start] = self.work(batch)
            except BatchTooLargeError:
                if size == 1:
                    raise
                with self.lock:
                    self.size = self.largest = min(self.largest, size // 2)
                    self.pending.append(batch)
                continue
            self.advance(size)
            seconds = time.monotonic() - started
            if seconds > _SLOW_SECONDS:
                self.size = max(size // 2, self.largest // 32, 1)
            elif seconds < _QUICK_SECONDS:
                self.size = min(self.largest, 2 * self.size)
            if self.rate is not None:
                self.stopped.wait(size / self.rate - seconds)

    def _take(self) -> slice | None:
        with self.lock:
            if not self.pending:
                return None
            span = self.pending.pop()
            cut = min(span.start + self.size, span.stop)
            if cut < span.stop:
                self.pending.append(slice(cut, span.stop))
            return slice(span.start, cut)

"""Progress on standard error: bars on a terminal, and a line per step in a log."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

import click

from graphad_neo4j.progress import Advance
from graphad_neo4j.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress


class _Display:
    def __init__(self) -> None:
        self._lock = Lock()
        self._open_steps = 0
        self._last_line = ""

    @contextmanager
    def __call__(self, description: str, total: float | None) -> Iterator[Advance]:
        show = self._bar if sys.stderr.isatty() else self._line
        with self._lock:
            self._open_steps += 1
        try:
            with show(printable(description), total) as advance:
                yield advance
        finally:
            with self._lock:
                self._open_steps -= 1

    @contextmanager
    def _line(self, description: str, total: float | None) -> Iterator[Advance]:
        if self._open_steps == 1 and description != self._last_line:
            self._last_line = description
            click.echo(f"{description} ...", err=True)
        yield lambda amount: None

    @contextmanager
    def _bar(self, description: str, total: float | None) -> Iterator[Advance]:
        bars = self._bars
        with self._lock:
            bars.start()
            task = bars.add_task(description, total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()

    @cached_property
    def _bars(self) -> Progress:
        from rich import progress
        from rich.console import Console

        return progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )


display = _Display()

"""How long steps report their progress. Nothing is shown unless a listener is installed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]
Listener: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]


def silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


_listener: ContextVar[Listener] = ContextVar("listener", default=silent)


def step(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce a step. Call what it yields, from any thread, with each amount of work done."""
    return _listener.get()(description, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the steps announced inside this block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)

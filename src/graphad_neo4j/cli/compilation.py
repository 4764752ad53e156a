"""Telling a new user why the first run is slow."""

from contextlib import AbstractContextManager
from typing import cast

from numba.core import event

from graphad_neo4j.cli.terminal import say_notes


class _SayOnce(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compilation: object) -> None:
        if not self.said:
            self.said = True
            say_notes(["Compiling for this machine. Later runs skip this, and are much quicker."])

    def on_end(self, compilation: object) -> None:
        pass


def noting_compilation() -> AbstractContextManager[object]:
    return cast(AbstractContextManager[object], event.install_listener("numba:compile", _SayOnce()))

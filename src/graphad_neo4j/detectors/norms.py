"""What a detector learns as usual: small arrays, under paths such as layer, label and law."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from graphad_neo4j.arrays import Floats


@dataclass(frozen=True)
class Memory:
    """Fitting and applying run the same code: one fills the arrays, the other only reads them."""

    arrays: dict[str, Floats]
    learning: bool
    path: tuple[str | None, ...] = ()

    def under(self, *names: str | None) -> Memory:
        return replace(self, path=(*self.path, *names))

    def recall(self, name: str, learn: Callable[[], ArrayLike]) -> Floats:
        if self.learning:
            self.arrays[self._key(name)] = np.atleast_1d(np.asarray(learn(), np.float64))
        return self.arrays[self._key(name)]

    def knows(self, name: str) -> bool:
        return self._key(name) in self.arrays

    def decides(self, name: str, decide: Callable[[], object]) -> bool:
        """A choice that is made while fitting, and kept. False where it never came up."""
        known = self.learning or self.knows(name)
        return known and bool(self.recall(name, lambda: bool(decide()))[0])

    def _key(self, name: str) -> str:
        return json.dumps([*self.path, name])

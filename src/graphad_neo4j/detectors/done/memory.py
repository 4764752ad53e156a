"""How much memory a run takes, and so how many rows it works on at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphad_neo4j.errors import TooLargeError

if TYPE_CHECKING:
    from graphad_neo4j.detectors.done.method import Done

GIGABYTE = 10**9
_FEWEST_ROWS = 64


def resident(options: Done, nodes: int, links: int, columns: int, values: int) -> int:
    """Bytes held throughout training. `links` counts both directions; `values` are features'."""
    # Structure: two layers, a gradient and Adam's two. Each side: two products and the codes.
    per_node = 11 + (options.structure == "walk")
    tables = 4 * options.width * (per_node * nodes + 5 * columns)
    return tables + 200 * nodes + 20 * links + 16 * values


def block_rows(options: Done, needed: int, budget: int, at_once: int, most: int) -> int:
    """The largest block of at most `most` rows, of which `at_once` fit beside what is `needed`."""
    per_row = 4 * options.width * (12 + 2 * options.depth) * at_once
    rows = (budget - needed) // per_row
    if rows < _FEWEST_ROWS:
        raise TooLargeError(
            f"DONE needs {(needed + _FEWEST_ROWS * per_row) / GIGABYTE:.3g} GB for this graph at "
            f"width {options.width}, but has {budget / GIGABYTE:.3g} GB. Lower --width (width=), "
            "which is what most of it depends on, or select a smaller graph."
        )
    return min(rows, most)

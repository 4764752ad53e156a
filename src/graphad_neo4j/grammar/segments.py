"""From a form to its rule: folding the repeated segment of a chain, a cycle or a comb."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import eq
from typing import NamedTuple, TypeAlias

from graphad_neo4j.grammar.forms import Form
from graphad_neo4j.grammar.shape import FEWEST_COPIES, Edge, Joins, Shape, Vertex, canonical

_LONGEST_PERIOD = 3

Link: TypeAlias = tuple[tuple[str, bool], ...]
"""The types between two vertices, each with whether it points away from the first."""
Tooth: TypeAlias = tuple[Vertex, Link]
Bead: TypeAlias = tuple[Vertex, tuple[Tooth, ...]]
"""A vertex of a strand, with the leaves that hang from it."""
Steps: TypeAlias = list[dict[int, Link]]


class Placed(NamedTuple):
    """A rule, with the slot and the segment copy that each vertex of a form has in it."""

    shape: Shape
    slots: list[int]
    copies: list[int]


class _Run(NamedTuple):
    spine: list[int]
    pattern: list[Bead]
    bare: int = 0
    """How many of the spine's two ends lack the pattern's leaves."""

    @property
    def width(self) -> int:
        return sum(1 + len(teeth) for _, teeth in self.pattern)

    @property
    def saving(self) -> int:
        whole = (len(self.spine) - self.bare) // len(self.pattern)
        return (whole - 1) * self.width + self.bare


def rule_for(form: Form, directed: bool, cap: int) -> Placed | None:
    """The rule with the fewest vertices; None if that is still more than `cap`."""
    count = len(form.vertices)
    steps = _steps(form, directed)
    runs = [run for run in _runs(form.vertices, steps) if count - run.saving <= cap]
    if runs:
        most = max(run.saving for run in runs)
        best = (_placed(form, steps, run, directed) for run in runs if run.saving == most)
        return min(best, key=lambda placed: (placed.shape.vertices, placed.shape.edges))
    if count > cap:
        return None
    shape, slots, _ = canonical(form.vertices, form.edges, directed)
    return Placed(shape, slots, [0] * count)


def _steps(form: Form, directed: bool) -> Steps:
    """Per vertex, its neighbours and the links to them."""
    steps: Steps = [{} for _ in form.vertices]
    for source, target, kind, _ in form.edges:
        steps[source][target] = _joined(steps[source].get(target, ()), kind, True)
        steps[target][source] = _joined(steps[target].get(source, ()), kind, not directed)
    return steps


@lru_cache(maxsize=1024)  # so that the links of a long chain are one object
def _joined(link: Link, kind: str, away: bool) -> Link:
    return tuple(sorted((*link, (kind, away))))


def _runs(vertices: list[Vertex], steps: Steps) -> Iterator[_Run]:
    """Stretches that repeat: first of bare vertices, then of vertices with leaves."""
    single = [member for member, vertex in enumerate(vertices) if vertex.copies == "one"]
    bare = {vertex: (vertex, ()) for vertex in set(vertices)}
    for strand, closed in _strands({v for v in single if len(steps[v]) <= 2}, steps):
        yield from _repeats(strand, [bare[vertices[v]] for v in strand], steps, closed)

    leaves = {vertex for vertex, near in enumerate(steps) if len(near) == 1}
    if len(leaves) < FEWEST_COPIES:
        return
    thin = {v for v in single if v not in leaves and len(set(steps[v]) - leaves) <= 2}
    for strand, closed in _strands(thin, steps):
        beads = [(vertices[v], _teeth(vertices, steps[v], leaves)) for v in strand]
        for run in _repeats(strand, beads, steps, closed):
            if {tooth.copies for _, teeth in run.pattern for tooth, _ in teeth} == {"one"}:
                yield _lengthened(run, vertices, steps) if len(run.pattern) == 1 else run


def _lengthened(run: _Run, vertices: list[Vertex], steps: Steps) -> _Run:
    """Take in the leaves that merely continue a comb, such as a peel chain's source and rest."""
    spine, (bead, teeth) = list(run.spine), run.pattern[0]
    for _ in range(2):
        spine.reverse()
        near, onward = steps[spine[-1]], (bead, steps[spine[-2]][spine[-1]])
        alike = [v for v in near if len(steps[v]) == 1 and (vertices[v], near[v]) == onward]
        if len(alike) > teeth.count(onward) and len(near) == len(teeth) + 2:
            spine.append(alike[0])
    return _Run(spine, run.pattern, len(spine) - len(run.spine))


def _teeth(vertices: list[Vertex], near: dict[int, Link], leaves: set[int]) -> tuple[Tooth, ...]:
    return tuple(sorted((vertices[leaf], link) for leaf, link in near.items() if leaf in leaves))


def _strands(thin: set[int], steps: Steps) -> Iterator[tuple[list[int], bool]]:
    """The paths and cycles that the `thin` vertices form, each with whether it is a cycle."""
    left = set(thin)
    while len(left) >= FEWEST_COPIES:
        strand = [left.pop()]
        for _ in range(2):
            strand.reverse()
            while onward := [vertex for vertex in steps[strand[-1]] if vertex in left]:
                left.remove(onward[0])
                strand.append(onward[0])
        if len(strand) >= FEWEST_COPIES:
            yield strand, strand[0] in steps[strand[-1]]


def _repeats(strand: list[int], beads: list[Bead], steps: Steps, closed: bool) -> Iterator[_Run]:
    """Every longest stretch of whole periods. Its two end vertices may have further leaves."""
    onward = [
        steps[here].get(there) for here, there in zip(strand, [*strand[1:], strand[0]], strict=True)
    ]
    # Beads stand at the even places and the links between them at the odd ones.
    number: dict[object, int] = {}
    tokens = [
        number.setdefault(t, len(number)) for pair in zip(beads, onward, strict=True) for t in pair
    ]
    size = len(strand)
    # Three laps of a cycle hold each of its stretches whole, wherever it was cut open.
    tokens, strand, beads = (
        (3 * tokens, 3 * strand, 3 * beads) if closed else (tokens[:-1], strand, beads)
    )
    for period in range(1, min(_LONGEST_PERIOD, size // FEWEST_COPIES) + 1):
        stop = 0
        for repeats, stretch in groupby(map(eq, tokens, tokens[2 * period :])):
            start, stop = stop, stop + len(list(stretch))
            if not repeats:
                continue
            inner = first = (start + 1) // 2
            last = (stop - 1) // 2 + period
            if start % 2 and _includes(beads[first - 1], beads[first - 1 + period]):
                first -= 1
            if (
                stop % 2 == 0
                and last + 1 < len(beads)
                and _includes(beads[last + 1], beads[last + 1 - period])
            ):
                last += 1
            length = min(last + 1 - first, size) // period * period
            if length < FEWEST_COPIES * period:
                continue
            endless = closed and stop - start == len(tokens) - 2 * period
            for begin in range(first, first + period if endless else last + 2 - length):
                pattern = [beads[inner + (begin + i - inner) % period] for i in range(period)]
                yield _Run(strand[begin : begin + length], pattern)


def _includes(bead: Bead, pattern: Bead) -> bool:
    return bead[0] == pattern[0] and Counter(bead[1]) >= Counter(pattern[1])


def _placed(form: Form, steps: Steps, run: _Run, directed: bool) -> Placed:
    """Fold one run: its first copy gives the segment's vertices, and all others stay fixed."""
    period = len(run.pattern)
    last = len(run.spine) // period - 1
    slots, copies = [-1] * len(form.vertices), [0] * len(form.vertices)
    vertices: list[Vertex] = []
    for member in run.spine:
        slots[member] = 0  # not to be taken for a leaf
    for phase, (bead, teeth) in enumerate(run.pattern):
        slot = len(vertices)
        vertices += [v._replace(copies="segment") for v in (bead, *(tooth for tooth, _ in teeth))]
        for copy, member in enumerate(run.spine[phase::period]):
            slots[member], copies[member] = slot, copy
            for place, tooth in enumerate(teeth if len(steps[member]) > 1 else (), slot + 1):
                leaf = next(
                    other
                    for other, link in steps[member].items()
                    if slots[other] < 0
                    and len(steps[other]) == 1
                    and (form.vertices[other], link) == tooth
                )
                slots[leaf], copies[leaf] = place, copy
    for member in [member for member, slot in enumerate(slots) if slot < 0]:
        slots[member] = len(vertices)
        vertices.append(form.vertices[member])

    width = run.width
    between: dict[int, Joins] = {
        0: "same",
        1: "next",
        -1: "previous",
        -last: "last-first",
        last: "first-last",
    }
    edges = set()
    for source, target, kind, joins in form.edges:
        if slots[source] < width and slots[target] < width:
            joins = between[copies[target] - copies[source]]
        elif slots[source] < width or slots[target] < width:
            joins = "last" if copies[source] or copies[target] else "first"
        edges.add((slots[source], slots[target], kind, joins))
    shape, order, backwards = canonical(vertices, map(Edge._make, edges), directed)
    if backwards:
        copies = [last - c if slot < width else 0 for slot, c in zip(slots, copies, strict=True)]
    return Placed(shape, [order[slot] for slot in slots], copies)

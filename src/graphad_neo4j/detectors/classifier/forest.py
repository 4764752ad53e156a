"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) in which no tree votes on a node
that it learned from.

Leaves are shrunk towards their ancestors (Agarwal and others, 2022), which steadies the votes
where labels are few or noisy.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.classifier.lots import are_drawn
from graphad_neo4j.kernels import in_threads, kernel

_DEEPEST = 40
_SMALLEST_FORK = 5e-4
"""As a share of the tree's rows."""
_SHRINKAGE = 4.0
_CANDIDATES_PER_ROOT = 3.0
_CUTS = 4
# Among so few rows, a long search finds only luck.
_FEW_ROWS = 16
# Values that differ by less are the same but for rounding.
_TIE = 1e-5
_BLOCK = 512


class Examples(NamedTuple):
    lots: Array
    chances: Floats
    """How likely each tree is to learn from each."""
    anomalous: Array


class Forest(NamedTuple):
    """A row per fork or leaf. A child comes after its parent, and a leaf is its own child."""

    roots: Ints
    links: Ints
    """The column asked about, and the child for low values. The other child follows that one."""
    numbers: Floats
    """The highest value that counts as low, and the share of anomalies."""

    @staticmethod
    def grown(values: Floats, examples: Examples, pool: Ints, trees: int, seed: int) -> Forest:
        """Columns are tried as often as they have a row in `pool`.

        Beside each is a sign: 1 if the anomalies must be on the high side of a cut, −1 if on the
        low side, and 0 if on either.
        """
        columns = np.ascontiguousarray(values.T)
        tried = round(_CANDIDATES_PER_ROOT * len(np.unique(pool[:, 0])) ** 0.5)
        seeds = np.random.SeedSequence(seed).generate_state(trees)

        def grow(tree: int) -> tuple[Ints, Floats]:
            rows, weight = sample(examples, tree)
            return _grow(columns, rows, weight, examples.anomalous, pool, tried, seeds[tree])

        links, numbers = zip(*in_threads(grow, range(trees)), strict=True)
        roots = np.cumsum([0, *map(len, links)], dtype=np.int32)[:-1]
        for root, each in zip(roots, links, strict=True):
            each[:, 1] += root
        return Forest(roots, np.concatenate(links), np.concatenate(numbers))

    def is_sound(self, width: int) -> bool:
        """Whether every path stays within the arrays and ends. The kernels do not check."""
        count = len(self.links)
        if not self.links.shape == self.numbers.shape == (count, 2):
            return False
        (columns, children), own = self.links.T, np.arange(count)
        leaf = (children == own) & (self.numbers[:, 0] == np.inf)
        return bool(
            (leaf | (own < children) & (children < count - 1)).all()
            and ((columns >= 0) & (columns < width)).all()
            and ((self.roots >= 0) & (self.roots < count)).all()
        )

    def votes(self, values: Floats, lots: Array, chances: Floats) -> Floats:
        """The mean share of anomalies in the leaves that each row reaches."""
        votes = np.empty(len(values))

        def vote(start: int) -> None:
            rows = slice(start, start + 16 * _BLOCK)
            _vote(*self, values[rows], lots[rows], chances[rows], votes[rows])

        in_threads(vote, range(0, len(values), 16 * _BLOCK))
        return votes

    def contributions(self, values: Floats, lots: Array, chances: Floats) -> Floats:
        """How much of each row's vote is owed to each column: the changes along its paths."""
        return _contributions(*self, values, lots, chances)


def sample(examples: Examples, tree: int) -> tuple[Ints, float]:
    """The rows that a tree learns from, and how many normal ones an anomaly weighs."""
    return np.flatnonzero(are_drawn(examples.lots, examples.chances, tree)).astype(np.uint32), 1.0


@kernel
def _grow(
    columns: Floats, rows: Ints, weight: float, anomalous: Array, pool: Ints, tried: int, seed: int
) -> tuple[Ints, Floats]:
    np.random.seed(seed)
    room = 2 * len(rows) + 1
    links, numbers = np.zeros((room, 2), np.int32), np.zeros((room, 2), np.float32)
    # Of each fork: where its rows start and stop, its depth, and its parent.
    places, shares = np.zeros((room, 4), np.int64), np.zeros(room)
    places[0, 1] = len(rows)
    seen = np.empty(len(rows), np.float32)
    fork, used = 0, 1
    while fork < used:
        start, stop, depth, parent = places[fork]
        own, found = rows[start:stop], 0
        for at in range(len(own)):
            if anomalous[own[at]]:
                own[at], own[found] = own[found], own[at]
                found += 1
        shares[fork] = numbers[fork, 1] = weight * found / max(len(own) + (weight - 1) * found, 1)
        if fork:
            trust = 1 / (1 + _SHRINKAGE / (places[parent, 1] - places[parent, 0]))
            numbers[fork, 1] = numbers[parent, 1] + trust * (shares[fork] - shares[parent])
        column, limit = -1, np.float32(0)
        if 0 < found < len(own) and depth < _DEEPEST and len(own) > _SMALLEST_FORK * len(rows):
            column, limit = _best_cut(columns, own, found, weight, pool, tried, seen[: len(own)])
        if column < 0:
            links[fork, 1], numbers[fork, 0] = fork, np.inf
        else:
            low = 0
            for at in range(len(own)):
                if columns[column, own[at]] <= limit:
                    own[at], own[low] = own[low], own[at]
                    low += 1
            links[fork, 0], links[fork, 1], numbers[fork, 0] = column, used, limit
            for first, last in ((start, start + low), (start + low, stop)):
                places[used, 0], places[used, 1] = first, last
                places[used, 2], places[used, 3] = depth + 1, fork
                used += 1
        fork += 1
    return links[:used].copy(), numbers[:used].copy()


@kernel
def _best_cut(
    columns: Floats, rows: Ints, found: int, weight: float, pool: Ints, tried: int, seen: Floats
) -> tuple[int, np.float32]:
    """Of some random cuts, the one that lowers the Gini impurity most. The anomalies come first."""
    best, best_column, best_limit, useful = -1.0, -1, np.float32(0), 0
    anomalies, normals = seen[:found], seen[found:]
    tried, cuts = (tried, _CUTS) if len(rows) > _FEW_ROWS else (tried // 3 + 1, 1)
    for _ in range(4 * tried):
        column, sign = pool[np.random.randint(len(pool))]
        values, least, most = columns[column], np.float32(np.inf), np.float32(-np.inf)
        for at in range(len(rows)):
            seen[at] = value = values[rows[at]]
            least, most = min(least, value), max(most, value)
        if most - least <= _TIE * (1 + abs(most)):
            continue
        for _ in range(cuts):
            limit = np.float32(least + np.random.uniform(0.01, 0.99) * (most - least))
            low, low_normals = weight * _count_low(anomalies, limit), _count_low(normals, limit)
            high, high_normals = weight * found - low, len(normals) - low_normals
            purity = low**2 / (low + low_normals) + high**2 / (high + high_normals)
            if purity > best and sign * (high * low_normals - low * high_normals) >= 0:
                best, best_column, best_limit = purity, column, limit
        if (useful := useful + 1) == tried:
            break
    return best_column, best_limit


@kernel
def _count_low(values: Floats, limit: np.float32) -> int:
    count = 0
    for at in range(len(values)):
        count += values[at] <= limit
    return count


@kernel
def _vote(
    roots: Ints, links: Ints, numbers: Floats, values: Floats, lots: Array, chances: Floats,
    votes: Floats,
) -> None:  # fmt: skip
    """A block of rows goes down a tree together, so that their waits for memory overlap."""
    moving, forks = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(values), _BLOCK):
        stop = min(start + _BLOCK, len(values))
        block, sums, voters = values[start:stop], np.zeros(_BLOCK), np.zeros(_BLOCK)
        for tree in range(len(roots)):
            drawn = are_drawn(lots[start:stop], chances[start:stop], tree)
            count = 0
            for row in range(len(block)):
                moving[count], forks[row] = row, roots[tree]
                count += not drawn[row]
            while count:
                left = 0
                for at in range(count):
                    row = moving[at]
                    fork = forks[row]
                    high = block[row, np.uint32(links[fork, 0])] > numbers[fork, 0]
                    forks[row] = links[fork, 1] + high
                    moving[left] = row
                    left += forks[row] != fork
                count = left
            for row in range(len(block)):
                sums[row] += numbers[forks[row], 1] * (not drawn[row])
                voters[row] += not drawn[row]
        for row in range(len(block)):
            votes[start + row] = sums[row] / voters[row] if voters[row] else numbers[0, 1]


@kernel
def _contributions(
    roots: Ints, links: Ints, numbers: Floats, values: Floats, lots: Array, chances: Floats
) -> Floats:
    owed = np.zeros(values.shape, np.float32)
    for tree in range(len(roots)):
        drawn = are_drawn(lots, chances, tree)
        for row in range(len(values)):
            fork = roots[tree]
            while not drawn[row] and links[fork, 1] != fork:
                column = links[fork, 0]
                child = links[fork, 1] + np.int32(values[row, column] > numbers[fork, 0])
                owed[row, column] += (numbers[child, 1] - numbers[fork, 1]) / len(roots)
                fork = child
    return owed

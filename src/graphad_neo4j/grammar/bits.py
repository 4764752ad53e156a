"""The learned inducer's loss: the bits that it takes to write down the graph and its labels.

Coins are tossed once, and each small component of heads is an application of a rule. With the code
of the last epoch held fixed, the bits are a sum over components. A coin can only change those at
its own ends, so it is credited with just their bits, less the same in the other samples. That
leaves the gradient's mean as it is, and takes away most of its variance.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.grammar.flat import Hashes
from graphad_neo4j.grammar.keys import rule_keys
from graphad_neo4j.grammar.level import Level, Links
from graphad_neo4j.grammar.tossing import Estimate
from graphad_neo4j.grammar.union import united

LARGEST_GROUP = 16  # A larger component stays as it is, and so saves nothing.
_PRIOR_LABELS = 2


class Cut(NamedTuple):
    """The components of one sample. All arrays are per node."""

    root: Ints
    size: Ints
    covered: Bools
    rule: Hashes
    role: Hashes
    links: Floats
    """At a root, the links inside its component."""

    @classmethod
    def of(cls, level: Level, source: Ints, target: Ints) -> Cut:
        root = united(source, target, np.zeros(len(level), np.int32), 0)
        size = np.bincount(root)[root]
        covered = (size > 1) & (size <= LARGEST_GROUP)
        low, high, _, _ = level.links
        inside = np.flatnonzero((root[low] == root[high]) & covered[low])
        inner = Links._make(column[inside] for column in level.links)
        links = np.bincount(root[inner.low], minlength=len(level)).astype(float)
        return cls(root, size, covered, *rule_keys(inner, level.color_hashes, root), links)

    @property
    def applications(self) -> Ints:
        """The root of each."""
        return np.flatnonzero(self.covered & (self.root == np.arange(len(self.root))))


@dataclass(frozen=True, eq=False)
class Code:
    """What rules and labels cost, by how often they occurred in some samples."""

    level: Level
    truth: Floats
    uses: pd.Series[float]
    """Per rule, its applications in a sample."""
    labels: pd.DataFrame
    """Per role, its `anomalous` and its `known` nodes in a sample."""

    @classmethod
    def of(cls, level: Level, truth: Floats, cuts: list[Cut]) -> Code:
        rules = np.concatenate([cut.rule[cut.applications] for cut in cuts])
        known = [cut.covered & ~np.isnan(truth) for cut in cuts]
        roles = np.concatenate([cut.role[each] for cut, each in zip(cuts, known, strict=True)])
        labels = pd.DataFrame({"anomalous": np.concatenate([truth[each] for each in known])})
        counts = labels.assign(known=1).groupby(roles).sum()
        return cls(level, truth, pd.Series(rules).value_counts() / len(cuts), counts / len(cuts))

    @property
    def link_bits(self) -> float:
        """Of one link that no rule gives."""
        return float(np.log2(len(self.level) ** 2 / max(len(self.level.links.low), 1) + 1))

    @property
    def plain_bits(self) -> float:
        """Of the graph without any rule."""
        return max(len(self.level.links.low), 1) * (self.link_bits + float(np.log2(np.e)))

    def extra_bits(self, cut: Cut) -> Floats:
        """At each root, its component's bits less those that it would take without a rule."""
        level, count, roots = self.level, len(self.level), cut.applications
        size, links = cut.size[roots], cut.links[roots]
        uses = np.maximum(_looked_up(self.uses, cut.rule[roots]), 1)
        rule = size + links * np.log2(size**2 * level.alphabet.arc_kinds / 2)
        application = np.log2((self.uses.sum() + 1) / uses)
        wiring = (np.bincount(cut.root, level.degrees)[roots] - 2 * links) * np.log2(size)
        # Members have to be named; but with fewer vertices left, every other link gets cheaper.
        members = (size - 1) * (np.log2(count) - level.degrees.mean() * np.log2(np.e))
        bits = np.zeros(count)
        bits[roots] = rule / uses + application + wiring + members - links * self.link_bits

        known = np.flatnonzero(cut.covered & ~np.isnan(self.truth))
        base = (np.nansum(self.truth) + 1) / (np.count_nonzero(~np.isnan(self.truth)) + 2)
        anomalous, seen = (_looked_up(self.labels[name], cut.role[known]) for name in self.labels)
        rate = (anomalous + _PRIOR_LABELS * base) / (seen + _PRIOR_LABELS)
        gain = np.where(self.truth[known] == 1, rate / base, (1 - rate) / (1 - base))
        return bits - np.bincount(cut.root[known], np.log2(gain), count)


def _looked_up(counts: pd.Series[float], keys: Array) -> Floats:
    return counts.reindex(keys, fill_value=0).to_numpy(float)


def local_gradient(
    code: Code,
    source: Ints,
    target: Ints,
    chance: Floats,
    samples: int,
    random: np.random.Generator,
) -> tuple[Estimate, Code]:
    """The bits as a share of the plain ones, their gradient by each logit, and the next code."""
    heads = random.random((samples, len(chance))) < chance
    cuts = [Cut.of(code.level, source[up], target[up]) for up in heads]
    credit, totals = np.empty(heads.shape), []
    for own, cut in zip(credit, cuts, strict=True):
        bits = code.extra_bits(cut) / code.plain_bits
        one, other = cut.root[source], cut.root[target]
        own[:] = bits[one] + bits[other] * (one != other)
        rules = cut.rule[cut.applications]
        totals.append((1 + bits.sum(), len(np.unique(rules)), len(rules)))
    if samples > 1:
        credit -= (credit.sum(axis=0) - credit) / (samples - 1)
    loss, rules, applications = np.mean(totals, axis=0)
    estimate = Estimate(loss, (credit * (heads - chance)).mean(axis=0), rules, applications)
    return estimate, Code.of(code.level, code.truth, cuts)

"""Iterated Bernoulli sampling, as in Gonzalez Cedre's talk "Explaining Anomalies in Graphs with
Grammars" (2023).

Each link tosses a coin. Each connected component of heads becomes a rule and is contracted, and so
on until no link is left. A rule here has no size limit, and includes each vertex's boundary degree.
"""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.grammar.flat import Hashes, distinct, mix
from graphad_neo4j.grammar.focus import contract_groups
from graphad_neo4j.grammar.keys import rule_keys
from graphad_neo4j.grammar.level import Level, Links
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.union import united


class Run(NamedTuple):
    heads: list[Ints]
    """Per round, the links that came up heads."""
    tails: Ints
    """Per link, how often it came up tails."""
    rules: Hashes
    """The key of each application."""


class Estimate(NamedTuple):
    """Means over some samples."""

    loss: float
    gradient: Floats
    """Of the expected loss, by each coin's chance or its logit."""
    rules: float
    applications: float


def toss(level: Level, chance: Floats, random: np.random.Generator) -> Run:
    low, high, from_low, from_high = level.links
    count, colors = len(level), level.color_hashes.copy()
    live, tails = np.arange(len(low)), np.zeros(len(low), np.int64)
    degrees, weightless = level.degrees.copy(), np.zeros(count, np.int32)
    heads, rules = [], [np.empty(0, np.uint64)]
    while len(live):
        up = random.random(len(live)) < chance[live]
        tails[live] += ~up
        if not up.any():
            continue
        heads.append(live[up])
        root = united(low[up], high[up], weightless, 0)
        members = distinct(np.concatenate([low[up], high[up]]))
        inside = root[low] == root[high]
        one, other, group = (
            np.searchsorted(members, each) for each in (low[inside], high[inside], root[members])
        )
        boundary = degrees[members] - np.bincount(np.concatenate([one, other]))
        inner = Links(one, other, from_low[live[inside]], from_high[live[inside]])
        firsts = root[members] == members
        rules.append(rule_keys(inner, mix(colors[members] + mix(boundary)), group)[0][firsts])
        colors[members] = level.alphabet.color_hashes[-1]
        degrees[members] = np.bincount(group, boundary, len(members))
        live, low, high = live[~inside], root[low[~inside]], root[high[~inside]]
    return Run(heads, tails, np.concatenate(rules))


def reinforce(level: Level, chance: Floats, samples: int, random: np.random.Generator) -> Estimate:
    """The loss is distinct rules per application, and its gradient the mean of loss · ∇ log p."""
    gradient, counts = np.zeros(len(chance)), []
    for _ in range(samples):
        heads, tails, keys = toss(level, chance, random)
        rules = len(distinct(keys))
        loss = rules / max(len(keys), 1)
        score = -tails / (1 - chance)
        for links in heads:
            score[links] += 1 / chance[links]
        gradient += loss * score / samples
        counts.append((loss, rules, len(keys)))
    loss, rules, applications = np.mean(counts, axis=0)
    return Estimate(loss, gradient, rules, applications)


def contract_run(contraction: Contraction, nodes: Level, run: Run) -> None:
    """Record a run. A component that is too large for one rule becomes a subgraph of several."""
    level = nodes
    for links in run.heads:
        level = contraction.lifted(level)
        one, other = (
            np.searchsorted(level.vertices, contraction.outermost(ends[links]))
            for ends in nodes.links[:2]
        )
        root = united(one, other, np.zeros(len(level), np.int32), 0)
        contract_groups(contraction, level, np.where(np.bincount(root)[root] > 1, root, -1))
    contraction.replace(nodes, np.where(contraction.free(nodes), nodes.vertices, -1))

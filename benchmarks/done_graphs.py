"""Generated graphs on which DONE's defaults were chosen: with planted outliers, and without."""

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from benchmarks.common import power_law_edges
from graphad_neo4j import Done, Graph

PAPER_KINDS = ("structural", "attribute", "combined")
FEATURE_STYLES = ("words", "numbers", "amounts")


def graph_of(source, target, count, **features):
    edges = pd.DataFrame({"source": source, "target": target})
    nodes = pd.DataFrame({"id": np.arange(count)} | {k: list(v) for k, v in features.items()})
    return Graph.from_pandas(edges, nodes, features=list(features))


class Communities:
    """Communities with uneven degrees, whose members' features are drawn alike."""

    def __init__(self, count, style, seed, groups=6, degree=8, mixing=0.1):
        self.random = random = np.random.default_rng(seed)
        self.count, self.style, self.groups = count, style, groups
        self.group = random.integers(groups, size=count)
        self.activity = 1 + random.pareto(2.2, count)
        self.source = random.choice(
            count, count * degree // 2, p=self.activity / self.activity.sum()
        )
        strays = random.random(len(self.source)) < mixing
        anywhere = random.integers(groups, size=len(self.source))
        self.target = self.members(np.where(strays, anywhere, self.group[self.source]))
        self.width = 600 if style == "words" else 20
        self.profile = random.normal(size=(groups, self.width))
        self.features = self.draw(np.repeat(self.group[:, None], self.width, axis=1))

    def members(self, groups):
        """A member of each of these communities, the active ones more often."""
        chosen = np.empty(len(groups), int)
        for group in range(self.groups):
            inside, wanted = np.flatnonzero(self.group == group), groups == group
            chance = self.activity[inside] / self.activity[inside].sum()
            chosen[wanted] = self.random.choice(inside, wanted.sum(), p=chance)
        return chosen

    def draw(self, groups):
        """Features, each as the community named for that node and column would have it."""
        centre, random = self.profile[groups, np.arange(self.width)], self.random
        if self.style == "words":
            length = random.lognormal(0, 0.3, (len(groups), 1))
            return (random.random(centre.shape) < 0.015 * length * np.exp(1.3 * centre)) * 1.0
        values = centre + 0.7 * random.normal(size=centre.shape)
        if self.style == "counts":
            # Mostly zeros and small numbers, a few busy nodes, and half of the columns as shares.
            busy = random.normal(size=(len(groups), 1))
            values = random.poisson(np.exp(0.6 * values + busy + np.arange(self.width) % 4 - 2.5))
            shares = values[:, ::2] / np.maximum(values.sum(axis=1, keepdims=True), 1)
            values = np.hstack([values[:, 1::2], shares])
        if self.style == "amounts":
            values[:, ::2] = np.exp(values[:, ::2])
            values *= 10.0 ** (np.arange(self.width) % 5)
        return values

    def elsewhere(self, nodes):
        return (self.group[nodes] + self.random.integers(1, self.groups, nodes.shape)) % self.groups

    def graph(self):
        return graph_of(self.source, self.target, self.count, features=self.features)


def paper_outliers(count, style, seed, share=0.015, **shape):
    """The paper's three kinds, with ordinary degrees. Returns the graph and each kind's nodes."""
    made = Communities(count, style, seed, **shape)
    ends = np.stack([made.source, made.target])
    degree = np.bincount(ends.ravel(), minlength=count)
    ordinary = np.flatnonzero((degree >= 3) & (degree <= np.quantile(degree, 0.9)))
    structural, attribute, combined = made.random.choice(ordinary, (3, int(share * count)), False)
    for own, other in ((made.source, made.target), (made.target, made.source)):
        moved = np.isin(own, structural)
        other[moved] = made.members(made.elsewhere(own[moved]))
    made.features[attribute] = made.draw(made.elsewhere(attribute[:, None].repeat(made.width, 1)))
    made.features[combined] = made.draw(made.elsewhere(combined)[:, None].repeat(made.width, 1))
    return made.graph(), dict(zip(PAPER_KINDS, (structural, attribute, combined), strict=True))


def injected_outliers(count, style, seed, share=0.025, clique=10, **shape):
    """As in BOND: cliques of random nodes, and features swapped for the furthest of 50 others'."""
    made = Communities(count, style, seed, **shape)
    planted = max(int(share * count) // clique, 1) * clique
    members, swapped = made.random.choice(count, (2, planted), replace=False)
    first, second = np.triu_indices(clique, 1)
    made.source = np.append(made.source, members.reshape(-1, clique)[:, first])
    made.target = np.append(made.target, members.reshape(-1, clique)[:, second])
    candidates = made.features[made.random.integers(count, size=(planted, 50))]
    furthest = np.square(candidates - made.features[swapped, None]).sum(axis=2).argmax(axis=1)
    made.features[swapped] = candidates[np.arange(planted), furthest]
    return made.graph(), {"clique": members, "swap": swapped}


NULL_SHAPES = ("random", "power law", "communities")
NULL_FEATURES = ("none", "weights", "normal", "heavy", "mixed", "rare flag")


def null_graph(shape, features, count, seed):
    """A graph in which nothing is planted."""
    random = np.random.default_rng([seed, 1])
    edges, group = power_law_edges(count, 4 * count, seed), np.zeros(count, int)
    if shape == "random":
        edges["source"], edges["target"] = random.integers(count, size=(2, len(edges)))
    elif shape == "communities":
        made = Communities(count, "numbers", seed)
        edges["source"], edges["target"], group = made.source, made.target, made.group
    shift = random.normal(size=(3, 6))[:, group]
    columns = {
        "normal": {f"x{k}": shift[k] + random.normal(size=count) for k in range(3)},
        "heavy": {
            "balance": np.exp(shift[0] + 2 * random.normal(size=count)),
            "income": 1 + random.pareto(1.2, count),
            "change": random.standard_t(3, count),
        },
        "mixed": {
            "age": np.where(random.random(count) < 0.1, np.nan, random.normal(40, 12, count)),
            "city": (group + random.zipf(1.7, count)).astype(str),
            "visits": random.poisson(0.5, count),
            "verified": random.random(count) < 0.8,
        },
        "rare flag": {"closed": random.random(count) < 0.01},
    }.get(features, {})
    nodes = pd.DataFrame({"id": np.arange(count)} | columns)
    weight = "weight" if features == "weights" else None
    return Graph.from_pandas(edges, nodes, features=list(columns), weight=weight)


def auc_by_kind(scores, kinds):
    """The ROC AUC of each column of scores, for each planted kind against the ordinary nodes."""
    ordinary = scores.drop(np.concatenate(list(kinds.values())))
    tests = {kind: mannwhitneyu(scores.loc[nodes], ordinary) for kind, nodes in kinds.items()}
    areas = [test.statistic / len(kinds[kind]) / len(ordinary) for kind, test in tests.items()]
    return pd.DataFrame(areas, list(kinds), scores.columns)


def alarms(graph):
    """How many nodes DONE alone would flag."""
    surprise = Done().fit(graph).result_.nodes.done_surprise
    return int((surprise > np.log10(graph.node_count) + 1).sum())

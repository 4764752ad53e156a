"""Generated graphs with labels, on which the classifier's defaults were chosen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.done_graphs import Communities, injected_outliers, paper_outliers
from graphad_neo4j import Graph, payment_network


def labelled(graph, truth):
    return replace(graph, truth=np.asarray(truth, float))


def drawn(risk, share, random):
    """Labels whose log odds are `risk`, shifted so that about `share` are anomalies."""
    shifts = np.linspace(-30, 10, 400)
    shift = shifts[np.abs(expit(risk + shifts[:, None]).mean(axis=1) - share).argmin()]
    return random.random(len(risk)) < expit(risk + shift)


def planted(make, style, count, seed):
    graph, kinds = make(count, style, seed)
    return labelled(graph, np.isin(np.arange(count), np.concatenate(list(kinds.values()))))


def faint(count, seed):
    """A little risk in each of many features, and some in the community."""
    made = Communities(count, "numbers", seed, groups=30)
    risk = made.features @ made.random.normal(0, 0.15, made.width)
    risk += made.random.normal(0, 0.5, 30)[made.group]
    return labelled(made.graph(), drawn(risk, 0.05, made.random))


def rules(count, seed):
    """Sharp conditions on a few heavy-tailed features, among many that mean nothing."""
    made = Communities(count, "amounts", seed)
    rank = pd.DataFrame(made.features).rank(pct=True).to_numpy()
    met = ((rank[:, 0] > 0.8) & (rank[:, 1] < 0.3)) | ((rank[:, 2] < 0.1) & (rank[:, 3] > 0.5))
    return labelled(made.graph(), drawn(6.0 * met + 3 * rank[:, 4], 0.05, made.random))


def trails(count, seed):
    """Sparse trees of payments without features, along which a state is passed on."""
    random = np.random.default_rng(seed)
    bad, parent = np.zeros(count, bool), np.zeros(count, int)
    for node in range(1, count):
        reach = 2 if bad[node - 1] else 12
        parent[node] = max(node - random.geometric(1 / reach), 0)
        bad[node] = random.random() < (0.9 if bad[parent[node]] else 0.01)
    more = random.integers(count, size=(2, count // 6))
    ends = np.hstack([[parent[1:], np.arange(1, count)], more])
    graph = Graph.from_pandas(pd.DataFrame({"source": ends[0], "target": ends[1]}))
    return labelled(graph, np.where(random.random(count) < 0.4, bad, np.nan))


def shared_items(count, seed):
    """Users and items. The anomalous users favour the same few items."""
    random = np.random.default_rng(seed)
    bad = random.random(count // 2) < 0.08
    users = np.repeat(np.arange(len(bad)), random.geometric(np.where(bad, 0.12, 0.15)))
    items = (len(bad) * random.random(len(users)) ** 3).astype(int)
    favoured = bad[users] & (random.random(len(users)) < 0.3)
    items[favoured] = random.choice(random.integers(len(bad), size=count // 40), favoured.sum())
    edges = pd.DataFrame({"source": users, "target": len(bad) + items})
    return Graph.from_pandas(edges, pd.DataFrame({"id": range(len(bad)), "bad": bad}), truth="bad")


GENERATED = {
    "payments": lambda count, seed: payment_network(count // 2, seed).graph(truth="is_fraud"),
    "outliers": lambda count, seed: planted(paper_outliers, "numbers", count, seed),
    "injected": lambda count, seed: planted(injected_outliers, "words", count, seed),
    "faint": faint,
    "rules": rules,
    "trails": trails,
    "shared items": shared_items,
}

"""Ordinary graphs, and odd relationships and groups to plant in them. Tests use these too."""

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import public_tables

DAY = 86_400.0


def graph_of(edges, nodes=None, **options):
    """With the weights, times, types and labels that the tables have."""
    columns = [*edges, *(() if nodes is None else nodes)]
    named = {each: each for each in ("weight", "time", "type", "label") if each in columns}
    return ga.Graph.from_pandas(edges, nodes, **named, **options)


def public_edges(name):
    """A public graph's ends, with amounts and times as plain numbers where it has them."""
    edges = public_tables(name)[0].filter(["source", "target", "weight", "time"])
    if "weight" in edges and edges.weight.min() < 0:
        edges = edges.drop(columns="weight")
    if "time" in edges and edges.time.dtype.kind == "M":
        edges["time"] = (edges.time - edges.time.min()).dt.total_seconds()
    # Some undirected graphs list each link both ways round.
    if (
        edges.shape[1] == 2
        and (edges.source < edges.target).sum() == (edges.source > edges.target).sum()
    ):
        edges = edges[edges.source < edges.target]
    return edges.astype(dict.fromkeys(edges.columns[2:], float))


def hard_shapes(size=1_000_000):
    """Graphs of about so many relationships on which a careless method takes quadratic time."""
    steps = np.arange(size)
    ends = {
        "path": (steps, steps + 1),
        "hub": (np.zeros(size, int), steps + 1),
        "three hubs": (steps % 3, 3 + steps // 3),
        "clique": np.triu_indices(int(np.sqrt(2 * size)), 1),
        "one pair": (np.zeros(size, int), np.ones(size, int)),
    }
    return {name: pd.DataFrame({"source": a, "target": b}) for name, (a, b) in ends.items()}


def communities(nodes=3000, degree=12, mixing=0.1, sizes=(15, 80), seed=0):
    """Uneven degrees, and communities of uneven size that keep all but `mixing` of their links."""
    random = np.random.default_rng(seed)
    widths = np.exp(random.uniform(*np.log(sizes), nodes)).astype(int)
    home = np.repeat(np.arange(nodes), widths)[:nodes]
    reach = np.append(0, np.cumsum(random.lognormal(0, 0.6, nodes)))
    count = nodes * degree // 2
    source = np.searchsorted(reach[1:], random.uniform(0, reach[-1], count))
    low, high = (reach[np.searchsorted(home, home[source], side)] for side in ("left", "right"))
    far = random.random(count) < mixing
    point = random.uniform(np.where(far, 0, low), np.where(far, reach[-1], high))
    ends = random.permutation(nodes)[[source, np.searchsorted(reach[1:], point)]]
    edges = pd.DataFrame({"source": ends[0], "target": ends[1]})
    return edges.query("source != target").drop_duplicates(ignore_index=True)


def as_payments(edges, seed=0):
    """Each pair pays a few times in 90 days: heavy-tailed amounts, on the scale of its parties."""
    random = np.random.default_rng(seed)
    scale = random.normal(0, 0.8, (2, edges[["source", "target"]].max().max() + 1))
    level = 4 + scale[0, edges.source] + scale[1, edges.target] + random.normal(0, 0.4, len(edges))
    rows = np.repeat(np.arange(len(edges)), random.geometric(0.5, len(edges)))
    weight = np.exp(level[rows]) * (1 + random.pareto(2.5, len(rows)))
    time = random.uniform(0, 90 * DAY, len(rows))
    return edges.iloc[rows].assign(weight=weight, time=time).reset_index(drop=True)


def with_schema(edges, seed=0):
    """The edges with a type that follows from their ends' labels, and the nodes with the labels."""
    ids = np.union1d(edges.source, edges.target)
    label = pd.Series(np.random.default_rng(seed).choice(list("ABC"), len(ids)), ids)
    types = label[edges.source].to_numpy() + "_TO_" + label[edges.target].to_numpy()
    return edges.assign(type=types), pd.DataFrame({"id": ids, "label": label.to_numpy()})


def plant_relationships(edges, kind, count=40, seed=0):
    """`edges` with odd ones added between ordinary nodes, marked in the column `planted`.

    amount: 30 to 100 times an amount of the same pair. link: between two strangers. type: another
    kind's type. burst: 10 to 30 relationships of one pair within a thousandth of the period.
    """
    random = np.random.default_rng(seed)
    degrees = pd.concat([edges.source, edges.target]).value_counts()
    ordinary = degrees.index[degrees.between(2, degrees.quantile(0.95))]
    pool = edges[edges.source.isin(ordinary) & edges.target.isin(ordinary)]
    new = pool.sample(count, random_state=random, replace=len(pool) < count)
    if kind == "amount":
        new["weight"] *= random.uniform(30, 100, count)
    elif kind == "link":
        for end in ("source", "target"):
            new[end] = random.choice(np.intersect1d(edges[end], ordinary), count)
        linked = {*zip(edges.source, edges.target, strict=True)}
        pairs = zip(new.source, new.target, strict=True)
        new = new[[a != b and not {(a, b), (b, a)} & linked for a, b in pairs]]
    elif kind == "type":
        types = np.unique(edges["type"])
        shift = random.integers(1, len(types), count)
        new["type"] = types[(np.searchsorted(types, new["type"]) + shift) % len(types)]
    elif kind == "burst":
        first = new.iloc[: max(count // 10, 1)]
        new = first.iloc[np.repeat(np.arange(len(first)), random.integers(10, 31, len(first)))]
        period = edges.time.quantile(0.99) - edges.time.quantile(0.01)
        new = new.assign(time=new.time + random.uniform(0, period / 1000, len(new)))
    if "time" in edges and kind != "burst":
        new["time"] = random.choice(edges.time, len(new))
    both = pd.concat([edges.assign(planted=False), new.assign(planted=True)])
    return both.sample(frac=1, random_state=random).reset_index(drop=True)


def plant_block(edges, size, density=0.6, two_sided=True, camouflage="popular", seed=0):
    """`edges` with a block among nodes picked at random, and its members.

    Each paying member gets as many links again as camouflage: to targets picked by their degree
    (`popular`), or evenly (`random`). With `none`, the members' own links are the only cover.
    """
    random = np.random.default_rng(seed)
    payers = random.choice(np.unique(edges.source), size // 2 if two_sided else size, replace=False)
    payees = payers
    if two_sided:
        payees = random.choice(np.setdiff1d(edges.target, payers), size - len(payers), False)
    source, target = (each.ravel() for each in np.meshgrid(payers, payees))
    kept = (random.random(len(source)) < density) & (two_sided | (source < target))
    source, target = source[kept], target[kept]
    if camouflage != "none":
        choices = edges.target if camouflage == "popular" else np.unique(edges.target)
        source, target = np.tile(source, 2), np.append(target, random.choice(choices, len(source)))
    new = edges.sample(len(source), replace=True, random_state=random)
    both = pd.concat([edges, new.assign(source=source, target=target)], ignore_index=True)
    return both, set(payers.tolist()) | set(payees.tolist())


def f1(found, truth):
    return 2 * len(set(found) & set(truth)) / (len(set(found)) + len(set(truth)))

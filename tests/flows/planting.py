"""Flows and their decoys, planted into an edge table. The benchmark uses this, too."""

import networkx as nx
import numpy as np
import pandas as pd

import graphad_neo4j as ga

DAY = 86_400.0


def background(nodes=2000, edges=20_000, seed=0, days=180):
    """Unevenly busy accounts, each with its own usual amount; a third of the amounts are round."""
    random = np.random.default_rng(seed)
    odds = (np.arange(nodes) + 10.0) ** -0.77
    source, target = random.choice(nodes, (2, edges), p=odds / odds.sum())
    weight = random.lognormal(random.normal(5, 0.8, nodes)[source], 1.2)
    weight = np.where(random.random(edges) < 1 / 3, np.ceil(weight / 10) * 10, weight.round(2))
    time = random.uniform(0, days * DAY, edges).round()
    return pd.DataFrame({"source": source, "target": target, "weight": weight, "time": time})


def dressed(edges, seed=0):
    """With positive amounts and with times: the table's own, or else drawn."""
    random = np.random.default_rng([seed, 1])
    weight = edges["weight"].abs() if "weight" in edges else random.lognormal(5, 1.5, len(edges))
    time = edges["time"] if "time" in edges else random.uniform(0, 180 * DAY, len(edges)).round()
    return edges[["source", "target"]].assign(weight=weight, time=time).query("weight > 0")


def everyday_life(seed=0):
    """The demo network, less the payments within each of its laundering schemes."""
    network = ga.payment_network(seed=seed)
    members = network.planted["members"].explode()
    scheme = pd.Series(members.index, members.to_numpy())
    edges = network.edges
    edges = edges[edges["source"].map(scheme) != edges["target"].map(scheme)]
    time = (edges["time"] - edges["time"].min()).dt.total_seconds()
    return edges[["source", "target"]].assign(weight=edges["amount"], time=time)


def _paying_both_ways(network, seed):
    return dressed(nx.to_pandas_edgelist(network.to_directed()), seed)


NULLS = {
    "generated": lambda seed: background(seed=seed),
    "demo": everyday_life,
    "Barabási–Albert": lambda seed: _paying_both_ways(
        nx.barabasi_albert_graph(2000, 4, seed), seed
    ),
    "clustered": lambda seed: _paying_both_ways(nx.connected_caveman_graph(200, 10), seed),
}
"""Edge tables with nothing planted, by seed."""


# A shape is a list of (payer, payee, share of the sum, stage). `keep()` draws what a hop keeps.
def _pass_through(random, keep):
    shares = np.cumprod([keep() for _ in range(random.choice([3, 3, 4, 4, 5, 6, 8, 12]))])
    return [(at, at + 1, share, at) for at, share in enumerate(shares)]


def _round_trip(random, keep):
    hops = _pass_through(random, keep)
    return [(payer, payee % len(hops), share, at) for payer, payee, share, at in hops]


def _peel_chain(random, keep):
    links = random.integers(3, 7)
    shares = np.cumprod(random.uniform(0.78, 0.95, links))
    sides = [(at, links + at, (shares[at - 1] - shares[at]) * keep(), at) for at in range(1, links)]
    return [(at, at + 1, share, at) for at, share in enumerate(shares)] + sides


def _parts(random):
    return list(enumerate(random.dirichlet(np.full(random.integers(3, 10), 8)), 2))


def _scatter_gather(random, keep):
    parts = _parts(random)
    return [(0, via, share, 0) for via, share in parts] + [
        (via, 1, share * keep(), 1) for via, share in parts
    ]


def _gather(random, keep):
    return [*((payer, 0, share, 0) for payer, share in _parts(random)), (0, 1, keep(), 1)]


def _split(random, keep):
    return [(1, 0, 1 / keep(), 0), *((0, payee, share, 1) for payee, share in _parts(random))]


SHAPES = {
    shape.__name__[1:]: shape
    for shape in (_round_trip, _pass_through, _peel_chain, _scatter_gather, _gather, _split)
}


def plant(
    edges, each=5, seed=0, delay=(DAY, DAY), fee=(0, 0.04), quantiles=(0.9, 0.999), shapes=SHAPES
):
    """The edges with flows and decoys added, and a table of those.

    A decoy has the shape and amounts of its flow, other accounts, and the times of random edges.
    The typical payment of a flow is drawn from between these `quantiles` of the graph's amounts.
    Each flow draws its `delay` at an account, and each hop its `fee`, from these ranges.
    """
    random = np.random.default_rng([seed, 2])
    accounts = np.unique(edges[["source", "target"]])
    times = edges["time"].to_numpy()
    amounts = np.log(edges["weight"].quantile(list(quantiles)))
    rows, planted = [], []
    for name in np.repeat(list(shapes), each):
        hops = SHAPES[name](random, lambda: 1 - random.uniform(*fee))
        payer, payee, share, stage = map(np.array, zip(*hops, strict=True))
        weight = (np.exp(random.uniform(*amounts)) * share / np.median(share)).round(2)
        pace = np.exp(random.uniform(*np.log(delay)))
        in_order = random.choice(times) + pace * (stage + random.random(len(hops)))
        for decoy, time in enumerate([in_order, random.choice(times, len(hops))]):
            members = random.choice(accounts, max(*payer, *payee) + 1, replace=False)
            first = len(edges) + len(rows)
            planted.append((name, bool(decoy), set(members), range(first, first + len(hops))))
            rows += zip(members[payer], members[payee], weight, time, strict=True)
    added = pd.DataFrame(rows, columns=["source", "target", "weight", "time"])
    table = pd.DataFrame(planted, columns=["shape", "decoy", "members", "rows"])
    return pd.concat([edges[added.columns], added], ignore_index=True), table


def graph_of(edges, **options):
    return ga.Graph.from_pandas(edges, weight="weight", time="time", **options)


def judged(planted, flows):
    """`planted`, with what was found of each.

    A flow counts as found by a row that holds most of its payments; a decoy, by any two of them.
    """
    owner = {row: at for at, rows in enumerate(flows["relationships"]) for row in rows}
    found = []
    for each in planted.itertuples():
        hits = pd.Series([owner[row] for row in each.rows if row in owner]).value_counts()
        hits = hits[hits >= (2 if each.decoy else len(each.rows) / 2)]
        best = flows.iloc[hits.index.min()] if len(hits) else {"score": 0.0, "members": []}
        found.append((best["score"], set(best["members"]) == each.members))
    table = planted.join(pd.DataFrame(found, columns=["score", "exact"]))
    decoys = table.loc[table["decoy"], "score"].to_numpy()
    return table.assign(
        flagged=table["score"] > 0.5,
        above_twin=table["score"] > np.repeat(decoys, 2),
        above_all=table["score"] > decoys.max(),
    )

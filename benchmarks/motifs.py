"""Laundering shapes planted in generated and public graphs, and how many a grammar recovers."""

import argparse
from dataclasses import replace
from itertools import takewhile

import networkx as nx
import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import print_table
from benchmarks.planting import as_payments, communities, graph_of, public_edges
from graphad_neo4j.datasets.ledger import Ledger
from graphad_neo4j.datasets.shapes import LAUNDERING

SHAPES = [name for name in LAUNDERING if name != "huge_transfer"]
PUBLIC = ["bitcoin_otc", "email_enron_snap"]
GENERATED = {
    "communities": lambda nodes, seed: communities(nodes, degree=8, seed=seed),
    "preferential": lambda nodes, seed: nx.to_pandas_edgelist(
        nx.barabasi_albert_graph(nodes, 2, seed)
    ),
}


def host(name, nodes, seed):
    """The ends of a generated or public graph, numbered from 0."""
    edges = GENERATED[name](nodes, seed) if name in GENERATED else public_edges(name)
    ends = np.unique(edges[["source", "target"]], return_inverse=True)[1].reshape(-1, 2)
    return pd.DataFrame(ends, columns=["source", "target"])


def planted(name, how, seed, copies=12, nodes=12_000):
    """A graph, and a table of the shapes in it.

    `attached`: new nodes, each shape tied to the graph by one or two links; no amounts or times.
    `embedded`: among the graph's own nodes, which go on making their ordinary payments.
    """
    if name == "demo":
        network = ga.payment_network(1000 * copies, seed)
        return network.graph(), network.planted
    edges, random = host(name, nodes, seed), np.random.default_rng(seed)
    degrees = np.bincount(edges.to_numpy().ravel())
    count, ledger, rows, ties = len(degrees), Ledger(random), [], []
    ordinary = random.permutation(np.flatnonzero(degrees <= np.quantile(degrees, 0.95)))
    unused = ordinary if how == "embedded" else count + random.permutation(100 * copies)
    for shape in SHAPES * copies:
        make, fewest, most = LAUNDERING[shape]
        members, unused = np.split(unused, [random.integers(fewest, most + 1)])
        make(ledger, members)
        rows.append((shape, members.tolist()))
        for member in random.choice(members, random.integers(1, 3)):
            ties.append(random.permutation([member, random.integers(count)]))
    new = ledger.table(pd.Series(np.arange(count + 100 * copies)))
    if how == "attached":
        parts = [edges, new[edges.columns], pd.DataFrame(ties, columns=edges.columns)]
    else:
        seconds = (new.time - pd.Timestamp("2025")).dt.total_seconds()
        new = new[edges.columns].assign(weight=new.amount, time=seconds)
        parts = [as_payments(edges.drop_duplicates(), seed), new]
    graph = graph_of(pd.concat(parts, ignore_index=True))
    return graph, pd.DataFrame(rows, columns=["shape", "members"])


def half_labelled(graph, shapes, seed):
    """With every second instance of each shape labelled, and half of the normal nodes; and the
    other instances."""
    known = shapes.groupby("shape").cumcount() % 2 == 0
    truth = pd.Series(0.0, graph.ids).where(
        np.random.default_rng(seed).random(len(graph.ids)) < 0.5
    )
    truth[shapes.members.explode().tolist()] = np.nan
    truth[shapes.members[known].explode().tolist()] = 1
    return replace(graph, truth=truth.to_numpy()), shapes[~known]


def recovered(result, shapes):
    """Per instance, whether one subgraph has exactly its members, and whether that subgraph has
    the rule that most instances of the shape have."""
    paths, subgraphs = result.nodes.subgraph_id, result.subgraphs
    rules = []
    for members in shapes.members:
        steps = zip(*(path.split("/")[:-1] for path in paths[members]), strict=False)
        common = "".join(f"{step[0]}/" for step in takewhile(lambda s: len(set(s)) == 1, steps))
        exact = common and subgraphs["size"][common] == len(members)
        rules.append(subgraphs.rule_id[common] if exact else None)
    found = shapes.assign(rule=rules)
    usual = found.groupby("shape").rule.transform(lambda each: each.mode().get(0))
    return found.assign(exact=found.rule.notna(), shared=found.rule.notna() & (found.rule == usual))


def row(name, how, seeds):
    found = {"labels": [], "none": [], "analyze": []}
    for seed in seeds:
        graph, shapes = planted(name, how, seed)
        labelled, others = half_labelled(graph, shapes, seed)
        found["labels"].append(recovered(ga.Grammar(match_effort=0).fit(labelled).result_, others))
        found["none"].append(recovered(ga.Grammar(match_effort=0).fit(graph).result_, shapes))
        found["analyze"].append(recovered(ga.analyze(graph, match_effort=0), shapes))
    tables = map(pd.concat, found.values())
    return name, how, *(f"{each.exact.mean():.0%} / {each.shared.mean():.0%}" for each in tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", nargs="+", default=["demo", *GENERATED, *PUBLIC])
    parser.add_argument("--seeds", nargs="+", type=int, default=[200, 201, 202])
    options = parser.parse_args()
    print_table(
        ["Exact / one rule id", "Shapes", "Grammar, with labels", "Grammar, none", "analyze, none"],
        [
            row(name, how, options.seeds)
            for name in options.graphs
            for how in ("attached", "embedded")[name == "demo" :]
        ],
    )


if __name__ == "__main__":
    main()

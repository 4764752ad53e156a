"""Matching, lift, generation: `python -m benchmarks.explanations [time|peers|labels|samples]`."""

import sys
from dataclasses import replace

import igraph
import networkx as nx
import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, public_tables, seconds
from graphad_neo4j.grammar.evidence import with_evidence

SCATTER_GATHER = [(0, middle) for middle in range(2, 7)] + [(middle, 1) for middle in range(2, 7)]
SHUFFLES = 40


def public(name):
    edges, nodes = public_tables(name)
    graph = ga.Graph.from_pandas(edges[["source", "target"]], nodes[["id"]])
    label = nodes.set_index("id")["label"].reindex(graph.ids).astype(float)
    return replace(graph, truth=label.where(label.isin([0, 1])).to_numpy())


def with_schemes(edges, copies, random):
    """Scatter-gathers among nodes that are drawn at random and keep their other links."""
    nodes = random.choice(np.unique(edges[["source", "target"]]), (copies, 7), replace=False)
    ends = nodes[:, np.array(SCATTER_GATHER)].reshape(-1, 2)
    added = pd.DataFrame(ends, columns=["source", "target"])
    return ga.Graph.from_pandas(pd.concat([edges[["source", "target"]], added])), nodes.tolist()


def parsed(graph, focus=()):
    return ga.Grammar(inducer="greedy", match_effort=0).fit(graph, focus).result_


def rules_with(result, truth):
    focused = result.subgraphs.index.get_indexer(result.focus["subgraph_id"])
    graph, tables = replace(result.graph, truth=truth), (result.rules[[]], result.subgraphs[[]])
    return with_evidence(graph, result.parse, *tables, focused=focused, trained=None, effort=1)[0]


def time():
    def row(name, edges):
        graph, schemes = with_schemes(edges, 20, random)
        result = parsed(graph, schemes)
        labels = (random.random(graph.node_count) < 0.02).astype(float)
        rules = rules_with(result, None).dropna(subset="support")
        known = ~rules["support_capped"] | (rules["support"] >= 1000)
        times = [
            seconds(lambda t=truth: rules_with(result, t), 3, False) for truth in (None, labels)
        ]
        return name, len(rules), f"{known.mean():.0%}", *(f"{each:.2f}" for each in times)

    random = np.random.default_rng(0)
    rows = [row(name, public_tables(name)[0]) for name in ("bitcoin_otc", "elliptic", "tolokers")]
    rows += [row(f"power law, {size}", power_law_edges(*SIZES[size])) for size in SIZES]
    header = ["Graph", "Rules matched", "Exact or at the cap", "Support, s", "With lift, s"]
    print_table(header, rows)


def peers():
    edges = power_law_edges(1500, 3000).query("source != target")[["source", "target"]]
    graph, pairs = ga.Graph.from_pandas(edges), edges.drop_duplicates().to_numpy().tolist()
    shape = [(0, 1), (1, 2), (2, 0), (2, 3)]
    rule = parsed(ga.Graph.from_pandas(pd.DataFrame(shape, columns=["source", "target"])))
    whole, part = (igraph.Graph(each, directed=True) for each in (pairs, shape))
    matcher = nx.isomorphism.DiGraphMatcher(nx.DiGraph(pairs), nx.DiGraph(shape))
    searches = {
        "graphad": lambda: rule.matches(rule.rules.index[0], graph)["members"],
        "igraph, LAD": lambda: whole.get_subisomorphisms_lad(part, induced=True),
        "NetworkX, VF2": lambda: list(matcher.subgraph_isomorphisms_iter()),
    }
    rows = [
        (name, len(set(map(frozenset, search()))), f"{seconds(search, 1, False):.4f}")
        for name, search in searches.items()
    ]
    print_table(["Matcher", "Matches", "Seconds"], rows)


def labels():
    def row(name, result, truth):
        known, shuffled, false = np.flatnonzero(~np.isnan(truth)), truth.copy(), []
        for _ in range(SHUFFLES):
            shuffled[known] = random.permutation(truth[known])
            false.append(rules_with(result, shuffled)["significant"].sum())
        rules = rules_with(result, truth)
        tested = (rules["reviewed"] > 0).sum()
        return name, tested, rules["significant"].sum(), np.count_nonzero(false), sum(false)

    def power(copies):
        graph, schemes = with_schemes(power_law_edges(20_000, 30_000, copies), copies, random)
        truth = graph.ids.isin(np.ravel(schemes)) | (random.random(graph.node_count) < 0.02)
        result = parsed(graph, schemes)
        rule_id = result.subgraphs["rule_id"][result.focus["subgraph_id"]].mode()[0]
        rule = rules_with(result, truth.astype(float)).loc[rule_id]
        lift = f"{rule.lift:.0f} ({rule.lift_low:.1f} to {rule.lift_high:.0f})"
        return copies, f"{rule.confirmed} of {rule.reviewed}", lift, rule.significant

    random = np.random.default_rng(0)
    graphs = {name: public(name) for name in ("bitcoin_otc", "elliptic")}
    graphs["demo"] = ga.payment_network(seed=1).graph(truth="is_fraud")
    header = ["Graph", "Rules with evidence", "Significant", f"Of {SHUFFLES} shuffles, with any"]
    rows = [row(name, parsed(graph), graph.truth) for name, graph in graphs.items()]
    print_table([*header, "In all shuffles"], rows)
    print()
    print_table(["Planted", "Confirmed", "Lift", "Significant"], map(power, (2, 3, 5, 10, 20)))


def samples():
    def described(graph):
        ends = np.column_stack([graph.source, graph.target])
        simple = igraph.Graph(graph.node_count, ends).simplify()
        clustering = simple.transitivity_avglocal_undirected()
        return f"{graph.relationship_count:,}", f"{simple.maxdegree():,}", f"{clustering:.3f}"

    rows = []
    for name in ("bitcoin_otc", "elliptic"):
        derivation = parsed(graph := public(name)).derivation()
        rows.append((name, *described(graph), ""))
        rows.append(
            ("sampled", *described(derivation.sample()), f"{seconds(derivation.sample, 1):.2f}")
        )
    print_table(["Graph", "Relationships", "Highest degree", "Clustering", "Seconds"], rows)


if __name__ == "__main__":
    for part in (time, peers, labels, samples):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
            print()

from dataclasses import replace

import numpy as np
import pandas as pd

import graphad_neo4j as ga


def tables(count=400, seed=0, share=0.1, shift=3.0, loyalty=0.0, start=0):
    """Anomalies are higher in `risk` by `shift`, and send so much of their links to each other."""
    random = np.random.default_rng(seed)
    bad = np.arange(count) < round(share * count)
    source = np.repeat(np.arange(count), 3)
    target = random.integers(count, size=len(source))
    loyal = bad[source] & (random.random(len(source)) < loyalty)
    target[loyal] = random.integers(bad.sum(), size=loyal.sum())
    ids = start + random.permutation(count)
    edges = pd.DataFrame({"source": ids[source], "target": ids[target]})
    edges["amount"] = random.lognormal(3, 1, len(edges))
    edges["at"] = start + count * random.random(len(edges))
    nodes = pd.DataFrame({"id": ids, "bad": bad, "risk": random.normal(size=count) + shift * bad})
    return edges, nodes.assign(noise=random.normal(size=count))


def graph_of(edges, nodes, **options):
    usual = {"features": ["risk", "noise"], "truth": "bad", "weight": "amount"}
    return ga.Graph.from_pandas(edges, nodes, **usual | options)


def knowing(graph, anomalies, normals):
    """The graph with only so many labels of each class, and which nodes are unknown."""
    truth = np.full(graph.node_count, np.nan)
    truth[np.flatnonzero(graph.truth == 1)[:anomalies]] = 1
    truth[np.flatnonzero(graph.truth == 0)[:normals]] = 0
    return replace(graph, truth=truth), np.isnan(truth)


def probabilities(graph, **options):
    return ga.Classifier(**options).fit(graph).result_.nodes["probability"]

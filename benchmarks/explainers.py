"""Grammars against PGExplainer and GNNExplainer, on BA-Shapes and Tree-Cycles."""

import argparse
from time import perf_counter

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score
from torch.nn.functional import cross_entropy
from torch_geometric import seed_everything
from torch_geometric.datasets import ExplainerDataset
from torch_geometric.datasets.graph_generator import BAGraph, TreeGraph
from torch_geometric.datasets.motif_generator import CycleMotif, HouseMotif
from torch_geometric.explain import Explainer, GNNExplainer, PGExplainer
from torch_geometric.nn import GIN
from torch_geometric.utils import k_hop_subgraph

import graphad_neo4j as ga
from benchmarks.common import print_table

MOTIFS, HOPS, MOTIF_LINKS = 80, 3, 6
DATA = {
    "BA-Shapes": (BAGraph(300, 5), HouseMotif()),
    "Tree-Cycles": (TreeGraph(8, undirected=True), CycleMotif(6)),
}


class Task:
    """A graph in which half of the motifs and half of the other nodes are labelled, a network
    that is trained on those, and the nodes to explain: one from each motif without labels."""

    def __init__(self, name, seed):
        seed_everything(seed)
        random = np.random.default_rng(seed)
        data = ExplainerDataset(*DATA[name], MOTIFS)[0]
        self.edges, count = data.edge_index, len(data.y)
        inside = data.node_mask.numpy() > 0
        size = inside.sum() // MOTIFS
        self.motif = np.where(inside, (np.cumsum(inside) - 1) // size, -1)
        self.classes = data.y if name == "BA-Shapes" else torch.tensor(inside).long()
        self.known = np.where(inside, self.motif % 2 == 0, random.random(count) < 0.5)
        firsts = np.flatnonzero(inside)[::size] + random.integers(size, size=MOTIFS)
        self.taught, self.asked = firsts[::2].tolist(), firsts[1::2].tolist()
        self.ones = torch.ones(count, 10)
        self.model = GIN(10, 20, HOPS, int(self.classes.max()) + 1, jk="cat")
        optimizer = torch.optim.Adam(self.model.parameters(), 0.01)
        for _ in range(500):
            optimizer.zero_grad()
            logits = self.model(self.ones, self.edges)
            cross_entropy(logits[self.known], self.classes[self.known]).backward()
            optimizer.step()
        self.model.eval()
        right = self.model(self.ones, self.edges).argmax(1) == self.classes
        self.accuracy = right[~self.known].float().mean().item()

    def graph(self, kept=slice(None), truth="truth"):
        edges = pd.DataFrame(self.edges[:, kept].T.numpy(), columns=["source", "target"])
        nodes = pd.DataFrame({"id": range(len(self.motif))})
        nodes["truth"] = np.where(self.known, self.motif >= 0, np.nan)
        edges = edges.query("source < target")
        return ga.Graph.from_pandas(edges, nodes, truth=truth, direction="undirected")

    def near(self, node):
        """The edges that the network sees from a node, each link once."""
        seen = k_hop_subgraph(node, HOPS, self.edges)[3] & (self.edges[0] < self.edges[1])
        return np.flatnonzero(seen)

    def auc(self, masks):
        """Of the node's own motif against the other edges that it sees, but for other motifs'."""
        one, other = self.motif[self.edges.numpy()]
        found = []
        for node, mask in zip(self.asked, masks, strict=True):
            near, inner = self.near(node), (one == other) & (one >= 0)
            near = near[~inner[near] | (one[near] == self.motif[node])]
            if not inner[near].all():
                found.append(roc_auc_score(inner[near], mask[near]))
        return np.mean(found)

    def drops(self, masks, predict):
        """How far the prediction falls without the top links, and without as many random ones."""
        link, drops, random = _links(self.edges), [], np.random.default_rng(0)
        before = predict(np.ones(len(link), bool))
        for node, mask in zip(self.asked, masks, strict=True):
            near = random.permutation(self.near(node))
            top = near[np.argsort(-mask[near], kind="stable")]
            after = [predict(~np.isin(link, link[each[:MOTIF_LINKS]])) for each in (top, near)]
            drops.append([before[node] - each[node] for each in after])
        return np.mean(drops, axis=0)

    @torch.no_grad()
    def predict(self, kept):
        """Per node, the probability of its true class."""
        chances = self.model(self.ones, self.edges[:, kept]).softmax(1)
        return chances.gather(1, self.classes[:, None]).squeeze(1).numpy()


def _links(edges):
    """The same number for both directions of a link."""
    return np.unique(np.sort(edges.numpy(), axis=0), axis=1, return_inverse=True)[1]


def by_grammar(task, model, truth):
    """An edge counts by the number of the node's subgraphs that hold it."""
    graph = task.graph(truth=truth)
    model.fit(graph)  # to load the compiled kernels
    started = perf_counter()
    paths = model.fit(graph).result_.nodes.subgraph_id.to_numpy(str)
    masks = {}
    for path in set(paths[task.motif >= 0]):
        outwards = [path[: end + 1] for end, letter in enumerate(path) if letter == "/"]
        held = (np.char.startswith(paths, each)[task.edges.numpy()].all(0) for each in outwards)
        masks[path] = sum(held)
    return [masks[paths[node]] for node in task.asked], perf_counter() - started


def by_peer(task, algorithm):
    """The time is scaled from the nodes that were asked to all motif nodes."""
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(task.model, algorithm, "phenomenon", config, edge_mask_type="object")
    inputs, link, started = (task.ones, task.edges), _links(task.edges), perf_counter()
    for epoch in range(algorithm.epochs if isinstance(algorithm, PGExplainer) else 0):
        for node in task.taught:
            algorithm.train(epoch, task.model, *inputs, target=task.classes, index=node)
    trained = perf_counter()
    masks = [explainer(*inputs, target=task.classes, index=node).edge_mask for node in task.asked]
    each = (perf_counter() - trained) / len(masks)
    masks = [np.bincount(link, mask.detach().numpy())[link] for mask in masks]
    return masks, trained - started + each * (task.motif >= 0).sum()


def rows(name, seed):
    task, guided = Task(name, seed), ga.Grammar()
    found = {
        "Grammar": by_grammar(task, guided, "truth"),
        "Grammar, no labels": by_grammar(task, ga.Grammar(), None),
        "PGExplainer": by_peer(task, PGExplainer(epochs=30, lr=0.003)),
        "GNNExplainer": by_peer(task, GNNExplainer(epochs=100)),
    }
    for method, (masks, seconds) in found.items():
        figures = task.auc(masks), *task.drops(masks, task.predict), seconds
        yield name, f"{task.accuracy:.2f}", method, *(f"{each:.3f}" for each in figures)

    guided.match_effort = 0

    def own(kept):
        return guided.apply(task.graph(kept, None)).nodes.grammar_probability.to_numpy()

    drops = task.drops(found["Grammar"][0], own)
    yield name, "", "Grammar, its own prediction", "", *(f"{each:.3f}" for each in drops), ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    seed = parser.parse_args().seed
    print_table(
        ["Graph", "Accuracy", "Explainer", "Edge AUC", "Drop", "Drop, random", "Seconds"],
        (row for name in DATA for row in rows(name, seed)),
    )


if __name__ == "__main__":
    main()

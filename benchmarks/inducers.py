"""The inducers side by side: bits, held-out precision, gradient noise, the talk's experiment."""

import argparse
from dataclasses import replace
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.special import gammaln
from sklearn.metrics import average_precision_score

import graphad_neo4j as ga
from benchmarks.common import print_table, public_tables
from benchmarks.motifs import half_labelled, planted, recovered
from graphad_neo4j.grammar.bits import Code, Cut, local_gradient
from graphad_neo4j.grammar.greedy import contract_greedily
from graphad_neo4j.grammar.induction import contract_likely
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction

INDUCERS = {
    "greedy": {"inducer": "greedy"},
    "clustering": {"inducer": "clustering"},
    "constant chance 0.1": 0.1,
    "constant chance 0.5": 0.5,
    "sampling": {"inducer": "sampling"},
    "learned": {"inducer": "learned"},
    "guided": {"inducer": "guided"},
}
SETTINGS = {
    "defaults": {},
    **{f"network {name}": {"network": name} for name in ("gcn", "gat")},
    **{f"λ {share}": {"grammar_weight": share} for share in (0, 0.9, 1)},
    **{f"{count} samples": {"samples": count} for count in (1, 16)},
}


def log2_choose(total, some):
    return (gammaln(total + 1.0) - gammaln(some + 1.0) - gammaln(total - some + 1.0)) / np.log(2)


def bits_share(graph, parse):
    """The bits of the graph's distinct arcs as rules, over those of a plain list of them."""
    level, count = Level.of(graph), graph.node_count
    kinds = level.alphabet.arc_kinds / (2 if graph.directed else 4)
    children = np.bincount(parse.parent[parse.parent >= 0], minlength=len(parse.parent))
    descent = np.zeros(len(parse.parent) + 1)  # from the start graph down to a vertex's members
    parting = np.full(len(level.arc), -1)
    for depth, layer in enumerate(parse.layers):
        descent[layer] = descent[parse.parent[layer]] + np.log2(np.maximum(children[layer], 1))
        one, other = parse.ancestors(depth)[[level.low, level.high]]
        parting = np.where(one == other, one, parting)
    wiring = (descent[level.low] + descent[level.high] - 2 * descent[parting]).sum()

    rules = sum(
        len(shape.vertices) * np.log2(3 * len(level.alphabet.colors))
        + len(shape.edges) * np.log2(9 * kinds * len(shape.vertices) ** 2)
        for shape in parse.shapes
    )
    uses = np.bincount(parse.rule)
    applications = (uses * np.log2(uses.sum() / uses)).sum()
    size, arcs = (
        children[count:],
        np.bincount(parting + 1, minlength=len(children) + 1)[count + 1 :],
    )
    folded, loose, outer = np.array(
        [
            (
                any(vertex.copies != "one" for vertex in shape.vertices),
                any(edge.joins == "most" for edge in shape.edges),
                shape.vertices[0].part,
            )
            for shape in parse.shapes
        ]
    )[parse.rule].T
    unsaid = np.where(loose & ~outer, arcs, parse.strays)
    details = 2 * folded * np.log2(size) + outer * arcs + log2_choose(kinds * size**2, unsaid)
    details += (loose & outer) * kinds * size**2
    top, rest = len(parse.layers[0]), (parting < 0).sum()
    names = (gammaln(count + 1) - gammaln(top + 1)) / np.log(2)
    start = log2_choose(kinds * top**2 + rest, rest)
    total = rules + applications + details.sum() + wiring + names + start
    return total / log2_choose(kinds * count**2, len(level.arc))


def precision(graph, parse, tested):
    """Average precision on the `tested` labels, of the known rate for a node's rule and role."""
    count = graph.node_count
    role = 100 * parse.rule[parse.parent[:count] - count] + parse.slot[:count]
    known = pd.Series(graph.truth).groupby(role)
    rate = (known.transform("sum") + 2 * np.nanmean(graph.truth)) / (known.transform("count") + 2)
    rows = ~np.isnan(tested)
    return average_precision_score(tested[rows], rate[rows])


def constant(graph, chance):
    """As `learned`, with the same chance for every link."""
    level, contraction = Level.of(graph), Contraction(graph.node_count, 8)
    drawn = np.random.default_rng(0).random(len(level.links.low))
    contract_likely(contraction, level, *level.links[:2], 0.5 + chance - drawn)
    contract_greedily(contraction, level, [], 3, 4)
    return contraction.parse()


def generated(how, seed):
    """A graph with some labels, the labels to test on, and the shapes without labels."""
    graph, shapes = planted("preferential", how, seed, nodes=6000)
    graph, others = half_labelled(graph, shapes, seed)
    tested = graph.ids.isin(others.members.explode())
    return graph, np.where(np.isnan(graph.truth), tested, np.nan), others


def public(name, seed):
    """The same for a public graph; of elliptic, the labelled subgraph split by time."""
    edges, nodes = public_tables(name)
    known = np.random.default_rng(seed).random(len(nodes)) < 0.5
    if name == "elliptic":
        edges, nodes = labelled_elliptic()
        known = nodes.time <= 34
    graph = ga.Graph.from_pandas(edges, nodes, truth="label")
    known = pd.Series(np.asarray(known), nodes.id)[graph.ids]
    seen, tested = (np.where(side, graph.truth, np.nan) for side in (known, ~known))
    return replace(graph, truth=seen), tested, None


def labelled_elliptic():
    edges, nodes = public_tables("elliptic")
    nodes = nodes[nodes.label.notna()]
    return edges[edges.source.isin(nodes.id) & edges.target.isin(nodes.id)], nodes


def ablation(seed):
    tasks = {how: generated(how, seed) for how in ("attached", "embedded")}
    tasks |= {name: public(name, seed) for name in ("bitcoin_otc", "elliptic")}

    def cell(options, graph, tested, _):
        if isinstance(options, float):
            parse = constant(graph, options)
        else:
            parse = ga.Grammar(**options, match_effort=0).fit(graph).result_.parse
        return f"{bits_share(graph, parse):.2f} / {precision(graph, parse, tested):.3f}"

    rows = [
        (name, *(cell(how, *task) for task in tasks.values())) for name, how in INDUCERS.items()
    ]
    chance = ("share of anomalies", *(f"{np.nanmean(task[1]):.3f}" for task in tasks.values()))
    print_table(["Bits / precision", *tasks], [*rows, chance])


def settings(seed):
    tasks = {how: generated(how, seed) for how in ("attached", "embedded")}

    def cell(options, graph, tested, others):
        result = ga.Grammar(inducer="learned", **options, match_effort=0).fit(graph).result_
        bits, held_out = bits_share(graph, result.parse), precision(graph, result.parse, tested)
        return f"{bits:.2f} / {held_out:.3f} / {recovered(result, others).exact.mean():.0%}"

    rows = [
        (name, *(cell(how, *task) for task in tasks.values())) for name, how in SETTINGS.items()
    ]
    print_table(["Bits / precision / covered exactly", *tasks], rows)


def noise(seed, samples=4, repeats=50):
    """The deviation of one link's gradient, in bits; the mean over the links."""
    graph, _, _ = generated("attached", seed)
    level, random = Level.of(graph), np.random.default_rng(seed)
    low, high, _, _ = level.links
    chance = 1 / (1 + np.maximum(level.degrees[low], level.degrees[high]))
    code = Code.of(level, graph.truth, [Cut.of(level, low[:0], high[:0])])
    code = local_gradient(code, low, high, chance, samples, random)[1]

    def gradients():
        heads = random.random((samples, len(low))) < chance
        extra = [code.extra_bits(Cut.of(level, low[up], high[up])).sum() for up in heads]
        bits = code.plain_bits + np.array(extra)
        against = bits - (bits.sum() - bits) / (samples - 1)
        local = local_gradient(code, low, high, chance, samples, random)[0].gradient
        whole = (each @ (heads - chance) / samples for each in (bits, against))
        return [*whole, local * code.plain_bits]

    spread = np.std([gradients() for _ in range(repeats)], axis=0).mean(axis=1)
    header = ["REINFORCE", "with a leave-one-out baseline", "and local credit"]
    print_table(header, [[f"{each:,.1f}" for each in spread]])


def talk(seed):
    graph = ga.Graph.from_pandas(*labelled_elliptic(), truth="label", direction="undirected")
    started = perf_counter()
    result = ga.Grammar(inducer="sampling", held_out=0, seed=seed).fit(graph).result_
    print(f"{graph}: {perf_counter() - started:.1f} s, with the imports if it runs first\n")
    rows = [
        (row.epoch, f"{row.applications:,.0f}", f"{row.rules:,.0f}", f"{row.grammar_loss:.3f}")
        for row in result.grammar_training.iloc[[0, -1]].itertuples()
    ]
    print_table(["Epoch", "Applications", "Distinct rules", "Ratio"], rows)


def main():
    parts = {each.__name__: each for each in (talk, ablation, settings, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["talk", "ablation", "noise"])
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.seed)
        print()


if __name__ == "__main__":
    main()

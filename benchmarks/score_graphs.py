"""Generated graphs on which the combined score's defaults were chosen."""

import numpy as np

from benchmarks.done_graphs import FEATURE_STYLES, Communities, injected_outliers, paper_outliers


def fraudsters(count, style, seed, share=0.04, **shape):
    """Ordinary links, and a quarter of the features moderately off. No one sign gives them away."""
    made = Communities(count, style, seed, **shape)
    nodes = made.random.choice(count, int(share * count), replace=False)
    _shift(made, nodes, 2.0)
    return made.graph(), {"fraudster": nodes}


def rings(count, style, seed, share=0.03, size=10, **shape):
    """Strangers who deal with each other, and resemble each other in being somewhat off."""
    made = Communities(count, style, seed, **shape)
    members = made.random.choice(count, (max(int(share * count) // size, 1), size), replace=False)
    first, second = np.triu_indices(size, 1)
    linked = made.random.random((len(members), len(first))) < 0.5
    made.source = np.append(made.source, members[:, first][linked])
    made.target = np.append(made.target, members[:, second][linked])
    for ring in members:
        _shift(made, ring, 1.5)
    return made.graph(), {"ring": members.ravel()}


def _shift(made, nodes, distance):
    """Draws the nodes' features again, from their communities' profiles with a common shift."""
    usual = made.profile
    off = made.random.random(made.width) < 0.25
    made.profile = usual + distance * off * made.random.choice([-1, 1], made.width)
    made.features[nodes] = made.draw(made.group[nodes, None].repeat(made.width, 1))
    made.profile = usual


KINDS = {
    "cliques and swapped features": injected_outliers,
    "out of place in a community": paper_outliers,
    "somewhat off": fraudsters,
    "rings": rings,
}
SHAPES = {
    "sparse": {"degree": 4, "mixing": 0.2},
    "dense, mixed": {"degree": 24, "mixing": 0.6},
}


def planted_graphs(count, seed):
    """Each kind, feature style and shape, with the graph and whether each node was planted."""
    for kind, make in KINDS.items():
        for style in (*FEATURE_STYLES, "counts"):
            for shape, options in SHAPES.items():
                graph, planted = make(count, style, seed, **options)
                truth = np.isin(np.arange(count), np.concatenate(list(planted.values())))
                yield (kind, style, shape), graph, truth
                seed += 1

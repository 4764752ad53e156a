"""`Groups` against graphspot's Fraudar: python -m benchmarks.groups [public] [10M] [shapes]."""

import sys

import numpy as np

import graphad_neo4j as ga
from benchmarks.common import SIZES, power_law_edges, print_table, seconds
from benchmarks.planting import communities, f1, hard_shapes, plant_block, public_edges

PUBLIC = (
    *("bitcoin_otc", "us_airports", "fincen_transfers", "weibo_bipartite", "reddit"),
    *("email_enron_snap", "elliptic", "amazon_upu", "tolokers"),
)
BLOCKS = (
    # Nodes, density, two-sided, camouflage.
    (20, 0.7, True, "popular"),
    (20, 0.7, False, "random"),
    (50, 0.5, True, "random"),
    (100, 0.4, False, "popular"),
    (200, 0.3, True, "popular"),
)
LISTED = 3
FIRST_SEED = 1000


def our_blocks(edges):
    return ga.Groups().fit(ga.Graph.from_pandas(edges)).result_.groups.members.tolist()


def fraudar_blocks(edges, count):
    from graphspot.detectors.fraudar import Fraudar
    from graphspot.graph import Graph

    model = Fraudar(n_blocks=count).fit(Graph.from_pandas(edges, source="source", target="target"))
    return [[*block.row_ids, *block.col_ids] for block in model.blocks_]


def quality(name, edges):
    """Mean F1 of the first block, of the best of the first few, and of the best that is listed."""
    edges = edges[["source", "target"]].drop_duplicates()
    bipartite = not edges.source.isin(edges.target).any()
    scores = []
    for seed, (size, density, two_sided, camouflage) in enumerate(BLOCKS, FIRST_SEED):
        planted, truth = plant_block(edges, size, density, two_sided or bipartite, camouflage, seed)
        ours, theirs = (
            [f1(each, truth) for each in blocks] or [0]
            for blocks in (our_blocks(planted), fraudar_blocks(planted, LISTED))
        )
        scores.append([ours[0], max(ours[:LISTED]), max(ours), theirs[0], max(theirs)])
    return [name, *(f"{each:.2f}" for each in np.mean(scores, axis=0))]


def speed(name, edges, peer=True):
    """Both start from the same table. Fraudar seeks a single block."""
    edges = edges[["source", "target"]]
    ours = seconds(lambda: our_blocks(edges), 3 if peer else 1, warm_up=False)
    if not peer:
        return [name, f"{ours:.2f}", "", ""]
    theirs = seconds(lambda: fraudar_blocks(edges, 1), 1, warm_up=False)
    return [name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}×"]


def main(parts):
    if "public" in parts:
        graphs = {name: public_edges(name) for name in PUBLIC}
    else:
        graphs = {
            "power law, 100k": power_law_edges(20_000, 100_000, FIRST_SEED),
            "communities, 50k": communities(10_000, seed=FIRST_SEED),
        }
    few = f"best of {LISTED}"
    header = ["F1", "first", few, "best listed", "Fraudar first", f"Fraudar {few}"]
    print_table(header, [quality(*each) for each in graphs.items()])

    if "public" not in parts:
        graphs["power law, 1M"] = power_law_edges(*SIZES["1M"])
    rows = [speed(*each) for each in graphs.items()]
    if "10M" in parts:
        rows.append(speed("power law, 10M", power_law_edges(*SIZES["10M"]), peer=False))
    if "shapes" in parts:
        rows += [speed(*each, peer=False) for each in hard_shapes().items()]
    print()
    print_table(["Seconds", "Groups", "Fraudar", "speed-up"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])

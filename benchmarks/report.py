"""The size of the report, and the time to write it. Run: python -m benchmarks.report"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import power_law_edges, print_table, seconds
from graphad_neo4j.cases import inner_relationships
from graphad_neo4j.detectors.finder import Finder, Search, node_columns
from graphad_neo4j.result import Suspect


class Hubs(Finder):
    """Makes a case of each of the busiest nodes in a hundred: many cases, and large ones."""

    name: ClassVar[str] = "groups"
    columns = node_columns("groups", "group")

    def _search(self, graph, learned):
        near = graph.undirected
        hubs = np.argsort(-near.degrees, kind="stable")[: graph.node_count // 100]
        groups = [
            np.append(hub, near.indices[near.indptr[hub] : near.indptr[hub + 1]][-60:])
            for hub in hubs
        ]
        suspects = [
            Suspect(members, rows, 3 + np.log(degree), "star", f"Has {degree:,} neighbours.")
            for members, rows, degree in zip(
                groups, inner_relationships(graph, groups), near.degrees[hubs], strict=True
            )
        ]
        return Search(suspects)


def crowded_result(nodes):
    edges = power_law_edges(nodes, 2 * nodes)
    edges["time"] = np.datetime64("2025-01-01") + np.arange(len(edges)).astype("timedelta64[s]")
    ids = np.char.add("DE89", np.char.zfill(np.arange(nodes).astype(str), 18))
    edges = edges.assign(source=ids[edges["source"]], target=ids[edges["target"]])
    graph = ga.Graph.from_pandas(edges, pd.DataFrame({"id": ids}), weight="weight", time="time")
    return ga.Analysis(methods=["oddball", Hubs(), "grammar"]).fit(graph).result_


def row(name, result):
    with TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        time = seconds(lambda: result.report(path), repeats=1)
        size = path.stat().st_size
    counts = f"{result.graph.node_count:,}", f"{len(result.cases):,}"
    return name, *counts, f"{size / 1e6:.1f} MB", f"{time:.1f} s"


if __name__ == "__main__":
    rows = [
        row("Demo", ga.analyze(ga.payment_network().graph())),
        row("Power law, a case at every hub", crowded_result(1_000_000)),
    ]
    print_table(["Graph", "Nodes", "Cases", "Size", "Time"], rows)

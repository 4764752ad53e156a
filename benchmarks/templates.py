"""How long the templates take to answer, with the results for a million nodes stored."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import power_law_edges, print_table, seconds
from graphad_neo4j.local import LocalServer
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.templates import statement_of
from graphad_neo4j.template_files import template

ASKED = 30
ABOUT_A_NODE = ("explain", "similar", "why", "parent", "egonet")


def store(db, nodes):
    """One relationship a node, as the time to answer depends on the nodes and not on the edges."""
    edges = power_law_edges(nodes, nodes)
    db.load(edges, pd.DataFrame({"id": np.arange(nodes)}), default_label="Account")
    graph = db.read(labels="Account", weight="weight")
    result = ga.Analysis(methods=["oddball", "grammar"]).fit(graph).result_
    db.write(result)
    return result


def measured(db, name, questions):
    """The first call includes planning. Every later one asks about another node."""
    times = []
    for given in questions:
        started = perf_counter()
        db.query(name, **given)
        times.append(1000 * (perf_counter() - started))
    chosen = template(name)
    statement = statement_of(chosen, Ledger.read(db.connection, "graphad"))
    operators = db.connection.plan(statement, chosen.arguments(questions[0])).operators
    scans = ", ".join(sorted(each for each in operators if "Scan" in each))
    figures = (times[0], np.median(times[1:]), max(times[1:]))
    return name, *(f"{each:,.0f}" for each in figures), scans or "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    nodes = parser.parse_args().nodes
    with TemporaryDirectory() as folder:
        server = LocalServer(Path(folder))
        try:
            server.start(plugin=False)
            with ga.connect(env_file=server.env_file) as db:
                result = store(db, nodes)
                covered = result.nodes.dropna(subset="rule_id")
                chosen = {
                    "top-scoring nodes": covered.nlargest(ASKED, "score").index,
                    "random nodes": covered.sample(ASKED, random_state=0).index,
                }
                rows = [
                    ("", *measured(db, name, [{}] * ASKED)) for name in ("top", "cases", "rules")
                ]
                rows += [
                    (about, *measured(db, name, [{"id": each} for each in ids]))
                    for name in ABOUT_A_NODE
                    for about, ids in chosen.items()
                ]
            header = ["About", "Template", "First, ms", "Median, ms", "Slowest, ms", "Scans"]
            print_table(header, rows)
            line = [sys.executable, "-m", "graphad_neo4j", "query", "top"]
            line += ["--env-file", server.env_file]
            whole = seconds(lambda: subprocess.run(line, check=True, capture_output=True))
            print(f"\n`graphad query top`, from start to exit: {whole:.2f} s")
        finally:
            server.stop()


if __name__ == "__main__":
    main()

"""`CALL graphad.oddball.write` beside GDS on one server, and the time of a small warm call.

python -m benchmarks.plugin [--millions 1] [--homes DIR]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import gds
from benchmarks.common import power_law_edges, print_table, seconds
from benchmarks.connector import import_payments, payments_database, seconds_from_clean
from graphad_neo4j.local import LocalServer

SMALL_NODES, SMALL_RELATIONSHIPS, SMALL_CALLS = 1000, 5000, 50


def oddball(mode, label="Account", kind="PAID", more=""):
    return (
        f"CALL graphad.oddball.{mode}({{nodeLabels: ['{label}'], relationshipTypes: ['{kind}'], "
        f"relationshipWeightProperty: 'amount'{more}}})"
    )


# Parallel relationships are summed, as graphad does and as GDS's triangle count requires.
GDS_STEPS = {
    "project": "CALL gds.graph.project('peer', 'Account', {PAID: {orientation: 'UNDIRECTED', "
    "properties: {amount: {aggregation: 'SUM'}}}})",
    "local clustering": "CALL gds.localClusteringCoefficient.write('peer', "
    "{writeProperty: 'clustering'})",
    "weighted degree": "CALL gds.degree.write('peer', "
    "{writeProperty: 'strength', relationshipWeightProperty: 'amount'})",
}
GDS_UNDO = [
    "CALL gds.graph.drop('peer')",
    "MATCH (it:Account) CALL (it) { REMOVE it.clustering, it.strength } IN TRANSACTIONS",
]


def run(db, *statements):
    with db.connection.driver.session(notifications_min_severity="OFF") as session:
        for statement in statements:
            list(session.run(statement))


def write_rows(db, repeats):
    def timed(statements, undo):
        work = partial(run, db, *statements)
        seconds_from_clean(work, undo, 1)  # the server's compiler takes a few rounds to settle
        return seconds_from_clean(work, undo, repeats)

    db.clear()
    run(db, oddball("stats"))  # or the worker would still be warming up while GDS is timed
    peer = timed(GDS_STEPS.values(), partial(run, db, *GDS_UNDO))
    yield f"GDS {gds.RELEASE}: {', '.join(GDS_STEPS)}", f"{peer:.2f}", ""
    for indexes, words in (("false", "no index, like GDS"), ("true", "and its index")):
        ours = timed([oddball("write", more=f", indexes: {indexes}")], db.clear)
        yield f"`graphad.oddball.write`, all laws, {words}", f"{ours:.2f}", f"{peer / ours:.2f}×"


def small_rows(db):
    edges = power_law_edges(SMALL_NODES, SMALL_RELATIONSHIPS).rename(columns={"weight": "amount"})
    db.load(edges, default_label="Small", default_type="SENT")
    try:
        for mode in ("stats", "stream", "write"):
            call = partial(run, db, oddball(mode, "Small", "SENT"))
            seconds(call, SMALL_CALLS)
            times = [seconds(call, 1, warm_up=False) for _ in range(SMALL_CALLS)]
            usual, slow = 1000 * np.percentile(times, [50, 95])
            yield f"`graphad.oddball.{mode}`", f"{usual:.0f}", f"{slow:.0f}"
    finally:
        db.clear()
        run(db, "MATCH (it:Small) DETACH DELETE it")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, default=1, help="of relationships")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--homes", type=Path, help="keep the server's data here, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.homes or Path(scratch)) / f"gds-{options.millions:g}M"
        import_payments(LocalServer(home, gds.NEO4J_VERSION), options.millions)
        gds.install(home)
        started = {"heap": "4g", "settings": gds.SETTINGS, "plugin": True}
        with payments_database(home, gds.NEO4J_VERSION, options.millions, False, **started) as db:
            header = [f"{options.millions:g}M relationships", "Seconds", "Speed-up"]
            print_table(header, write_rows(db, options.repeats))
            print()
            header = [f"{SMALL_NODES:,} nodes", "Median, ms", "95th percentile, ms"]
            print_table(header, small_rows(db))


if __name__ == "__main__":
    main()

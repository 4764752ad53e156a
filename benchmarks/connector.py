"""Reading from and writing to Neo4j over Bolt, beside the usual ways with the driver alone.

python -m benchmarks.connector [--parts read write] [--sizes 1 10] [--homes DIR]
"""

import argparse
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import pandas as pd

import graphad_neo4j as ga
from benchmarks.common import power_law_edges, print_table, seconds
from graphad_neo4j.local import DEFAULT_VERSION, VERSIONS, LocalServer
from graphad_neo4j.store.write_plan import WritePlan, Writing

NODES_PER_MILLION = 200_000
PEER_BATCH = 10_000
PAYMENTS = "MATCH (a:Account)-[r:PAID]->(b:Account)"


def import_payments(server, millions):
    """Accounts with an `id`, and PAID relationships with an `amount`, unless they are there."""
    filled = server.home.with_name(f"{server.home.name}.filled")
    if not filled.exists():
        nodes = int(millions * NODES_PER_MILLION)
        with tempfile.TemporaryDirectory() as folder:
            pd.DataFrame({"id:ID": range(nodes)}).to_csv(f"{folder}/nodes.csv", index=False)
            power_law_edges(nodes, int(millions * 1e6)).to_csv(
                f"{folder}/edges.csv", index=False, header=[":START_ID", ":END_ID", "amount:double"]
            )
            server.admin(
                *("database", "import", "full", "neo4j", "--overwrite-destination"),
                "--id-type=integer",
                f"--nodes=Account={folder}/nodes.csv",
                f"--relationships=PAID={folder}/edges.csv",
                f"--report-file={folder}/report",
            )
        filled.touch()


@contextmanager
def payments_database(home, version, millions, keep_running, heap="1g", settings=(), plugin=False):
    server = LocalServer(home, version)
    import_payments(server, millions)
    try:
        settings = {"server.memory.pagecache.size": "2g", **dict(settings)}
        server.start(heap=heap, settings=settings, plugin=plugin)
        with ga.connect(env_file=server.env_file) as db:
            db.connection.change_schema(
                "CREATE CONSTRAINT IF NOT EXISTS FOR (it:Account) REQUIRE it.id IS UNIQUE"
            )
            yield db
    finally:
        if not keep_running:
            server.stop()


def read(db):
    return db.read(labels="Account", types="PAID", weight="amount")


def read_by_query(db):
    return db.read(cypher=f"{PAYMENTS} RETURN a AS source, b AS target, r.amount AS weight")


def read_with_to_df(db, limit=""):
    with db.connection.driver.session(database=db.connection.database) as session:
        columns = "a.id AS source, b.id AS target, r.amount AS weight"
        return session.run(f"{PAYMENTS} RETURN {columns} {limit}").to_df()


def write_with_unwind(db, values):
    """The driver manual's way: a list of maps for each transaction, and nodes found by key."""
    with db.connection.driver.session(database=db.connection.database) as session:
        for start in range(0, len(values), PEER_BATCH):
            batch = values.iloc[start : start + PEER_BATCH]
            rows = [
                {"id": key, "values": row}
                for key, row in zip(batch.index.tolist(), batch.to_dict("records"), strict=True)
            ]
            statement = "UNWIND $rows AS row MATCH (it:Account {id: row.id}) SET it += row.values"
            session.execute_write(lambda tx, s=statement, r=rows: tx.run(s, rows=r).consume())


def stored_values(result):
    """What graphad stores on the nodes, by property name, with None for unset."""
    properties = WritePlan.of(result, Writing()).properties
    values = result.nodes[list(properties)].rename(columns=properties).astype(object)
    return values.where(values.notna(), None)


def seconds_from_clean(work, undo, repeats):
    """The median after one warm-up. Every run starts on nodes that have no results."""
    times = []
    for _ in range(1 + repeats):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
        undo()
    return median(times[1:])


def read_rows(db, options, with_peer):
    times = {}
    for job, reader in (("labels and types", read), ("a Cypher query", read_by_query)):
        work = partial(reader, db)
        if with_peer or reader is read:
            work()  # the server's compiler takes two rounds to settle
            times[job] = seconds(work, options.repeats)
        else:
            times[job] = seconds(work, 1, warm_up=False)
    peer = None
    if with_peer:  # last, so that it finds the server warm too
        read_with_to_df(db, "LIMIT 100000")
        peer = seconds(lambda: read_with_to_df(db), 1, warm_up=False)
    for job, ours in times.items():
        yield f"Read a Graph by {job}", ours, "`Result.to_df`", peer


def write_rows(db, options, with_peer):
    db.clear()
    graph = read(db)
    fit = ga.Analysis(methods=options.methods) if len(options.methods) > 1 else ga.OddBall()
    result = fit.fit(graph).result_
    values = stored_values(result)
    repeats = options.repeats if with_peer else 1
    ours = seconds_from_clean(lambda: db.write(result, indexes=False), db.clear, repeats)
    peer = None
    if with_peer:
        unset = pd.DataFrame(dict.fromkeys(values), values.index)
        peer = seconds_from_clean(
            lambda: write_with_unwind(db, values), lambda: write_with_unwind(db, unset), repeats
        )
    yield f"Write {values.shape[1]} properties on every node", ours, "`UNWIND` of maps", peer


PARTS = {"read": read_rows, "write": write_rows}


def measure(options, homes):
    first = {}
    for millions in options.sizes:
        home = homes / f"{options.version}-{millions:g}M"
        with payments_database(home, options.version, millions, options.keep_running) as db:
            with_peer = millions == options.sizes[0] and not options.no_peers
            for part in options.parts:
                for job, ours, peer_name, peer in PARTS[part](db, options, with_peer):
                    beside = [peer_name, f"{peer:.2f}", f"{peer / ours:.1f}×"] if peer else [""] * 3
                    growth = f"{ours / first.setdefault(job, ours):.1f}×"
                    yield f"{millions:g}M", job, f"{ours:.2f}", *beside, growth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--sizes", nargs="+", type=float, default=[1], help="millions of relationships")
    add("--methods", nargs="+", default=["oddball"], help="whose result is written")
    add("--version", choices=VERSIONS, default=DEFAULT_VERSION)
    add("--repeats", type=int, default=3)
    add("--no-peers", action="store_true", help="they run on the first size only in any case")
    add("--homes", type=Path, help="keep the servers' data here, for the next run")
    add("--keep-running", action="store_true", help="leave the servers in --homes running")
    options = parser.parse_args()
    if options.keep_running and not options.homes:
        parser.error("--keep-running needs --homes")
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(measure(options, options.homes or Path(scratch)))
    header = ["Relationships", "Job", "graphad, s", "Peer", "Peer, s", "Speed-up", "Growth"]
    print_table(header, rows)


if __name__ == "__main__":
    main()

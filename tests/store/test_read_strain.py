"""Reading under strain: hubs, a server short of memory, other clients, and Ctrl-C."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.store import scan
from tests.store.helpers import cypher
from tests.store.reading import bank, edges, unique

pytestmark = pytest.mark.slow


@pytest.fixture
def store_accesses(db, monkeypatch):
    """How often each statement of a read touches the store, as counted by the server."""
    counts, read = [], db.connection.read

    def total(plan):
        return plan.get("dbHits", 0) + sum(map(total, plan.get("children", ())))

    def profiled(statement, parameters=None):
        with db.connection.driver.session(notifications_min_severity="OFF") as session:
            counts.append(total(session.run(f"PROFILE {statement}", parameters).consume().profile))
        return read(statement, parameters)

    monkeypatch.setattr(db.connection, "read", profiled)
    return counts


def test_no_projection_is_quadratic_in_a_hubs_degree(db, store_accesses):
    degree = 5000
    unique(db, "Customer", "id")
    cypher(
        db,
        "CREATE (hub:Phone) WITH hub UNWIND range(1, $degree) AS id "
        "CREATE (it:Customer {id: id})-[:HAS]->(hub), (it)-[:HAS]->(:Phone)",
        degree=degree,
    )
    cypher(db, "CALL db.prepareForReplanning()")
    for options, relationships in [
        ({}, 2 * degree),
        ({"labels": "Customer", "shared": "Phone", "hub_limit": 10}, 0),
        ({"shared": "Phone", "hub_limit": 10, "around": 1}, 0),
        ({"around": 1, "hops": 3, "hub_limit": degree}, 2 * degree),
    ]:
        assert db.read(**options).relationship_count == relationships
    assert degree < max(store_accesses) < 100 * degree


def test_batches_shrink_on_a_server_with_little_transaction_memory(start_server, server_version):
    server = start_server(server_version, settings={"db.memory.transaction.max": "2m"})
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 3000, (30_000, 2)), columns=["source", "target"])
    table["amount"] = random.random(len(table))
    expected = edges(ga.Graph.from_pandas(table, weight="amount"), "weight")
    with ga.connect(env_file=server.env_file) as db:
        db.load(table)
        with pytest.raises(ga.DatabaseError, match="too little memory"):
            db.connection.read("MATCH (a)-[it]->(b) RETURN collect([id(a), id(b), it.amount])")
        query = "MATCH (source)-[via]->(target) RETURN *"
        for options in ({"labels": "Node"}, {"cypher": query}):
            assert edges(db.read(**options, weight="amount"), "weight") == expected


def test_other_clients_may_create_and_delete_meanwhile(db, monkeypatch):
    monkeypatch.setattr(scan, "BATCH_ROWS", 100)
    steady = pd.DataFrame({"source": range(500), "target": range(1, 501)})
    db.load(steady)
    done = threading.Event()

    def churn():
        while not done.is_set():
            cypher(
                db,
                "MATCH (a:Node) WHERE a.id < 200 CREATE (a)-[:LINK]->(:Node {id: 1000 + a.id})",
            )
            cypher(db, "MATCH (it:Node) WHERE it.id >= 1000 DETACH DELETE it")

    with ThreadPoolExecutor() as pool:
        other_client = pool.submit(churn)
        try:
            graphs = [db.read(**options) for options in [{"labels": "Node"}, {}] * 5]
        finally:
            done.set()
        other_client.result()
    for graph in graphs:
        lasting = [(source, target) for source, target in edges(graph) if target < 1000]
        assert lasting == list(steady.itertuples(index=False, name=None))


def test_ctrl_c_ends_an_endless_query_on_the_server_too(db):
    bank(db)
    endless = "UNWIND range(1, 2000000000) AS i UNWIND range(1, i) AS j WITH * WHERE i + j < 0"

    def wait_until(running):
        for _ in range(600):
            rows = cypher(db, "SHOW TRANSACTIONS YIELD currentQuery AS text WHERE text <> ''")
            if running == any(endless in row["text"] and "CALL" in row["text"] for row in rows):
                return True
            time.sleep(0.1)
        return False

    def press_ctrl_c():
        wait_until(running=True)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        db.read(cypher=f"{endless} MATCH (source)-->(target) RETURN source, target")
    assert wait_until(running=False)
    assert db.read(types="PAID").relationship_count == 4

"""Writes that are cut short, crowded or refused."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event

import psutil
import pytest

import graphad_neo4j as ga
from graphad_neo4j import progress
from graphad_neo4j.errors import ConflictError, DatabaseError
from graphad_neo4j.local import processes
from graphad_neo4j.result_queries import query_result
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.write import check_write
from graphad_neo4j.store.write_plan import Writing
from tests.store.helpers import cypher, snapshot
from tests.store.writing import (
    ACCOUNTS,
    Large,
    analysed,
    assert_undone,
    expected,
    stored,
    town,
    users_data,
)

WRITING_NODES = "Writing to Account nodes"


def after_batches(action, step=WRITING_NODES):
    """Calls `action` with the size of each finished batch of that step."""
    return progress.listening(
        lambda description, _: nullcontext(action if description == step else lambda _: None)
    )


def ctrl_c(_size):
    raise KeyboardInterrupt


def statuses(db):
    return db.runs()["status"].tolist()


def test_a_cancelled_write_shows_and_the_next_run_repairs_it(db, original):
    analysis = analysed(db)
    with after_batches(ctrl_c), pytest.raises(KeyboardInterrupt):
        db.write(analysis, indexes=False, rate=40)
    assert len(stored(db)) == 10
    assert statuses(db) == ["cancelled"]
    with pytest.warns(UserWarning, match="not complete"):
        db.query("top")

    other = Large().fit(analysis.graph).result_
    db.write(other, indexes=False)
    assert statuses(db) == ["complete", "cancelled"]
    assert stored(db) == expected(other)
    assert_undone(db, original)


def test_a_cancelled_clear_can_be_repeated(db, original):
    db.write(analysed(db), indexes=False)
    with after_batches(ctrl_c, "Removing earlier results"), pytest.raises(KeyboardInterrupt):
        db.clear()
    assert statuses(db) == ["clearing"]
    assert_undone(db, original)


@pytest.mark.slow
def test_a_killed_write_shows_and_the_next_run_repairs_it(db, original, server, tmp_path):
    analysed(db, above=30).save(tmp_path)
    script = (
        "import sys, graphad_neo4j as ga\n"
        "ga.connect(env_file=sys.argv[1]).write(ga.Result.load(sys.argv[2]), rate=2)"
    )
    with subprocess.Popen([sys.executable, "-c", script, server.env_file, tmp_path]) as client:
        while not stored(db):
            assert client.poll() is None
            time.sleep(0.1)
        client.kill()
    assert 0 < len(stored(db)) < 40
    assert users_data(db) == original

    result = analysed(db)
    db.write(result, indexes=False)  # waits until the dead writer's lease runs out
    assert statuses(db) == ["complete", "interrupted"]
    assert stored(db) == expected(result)
    assert_undone(db, original)


def test_two_writers_take_turns(db, original):
    first, second = analysed(db), analysed(db, above=30)
    begun, batches = Event(), []

    def write(result):
        def note(_size):
            batches.append(result)
            begun.set()

        with after_batches(note):
            db.write(result, indexes=False, rate=40)

    with ThreadPoolExecutor() as pool:
        early = pool.submit(write, first)
        assert begun.wait(120)
        write(second)
        early.result()
    assert batches == 4 * [first] + 4 * [second]
    assert stored(db) == expected(second)
    assert statuses(db) == ["complete", "complete"]
    assert_undone(db, original)


def test_a_writer_that_was_taken_for_dead_writes_no_more(db, original):
    sleeper, successor = analysed(db, above=30), analysed(db)

    def be_overtaken(_size):
        cypher(db, "MATCH (it:GraphadRun) SET it.status = 'interrupted'")
        db.write(successor, indexes=False)

    with after_batches(be_overtaken), pytest.raises(ConflictError, match="another took over"):
        db.write(sleeper, indexes=False, rate=40)
    assert stored(db) == expected(successor)
    assert_undone(db, original)


def test_other_clients_write_meanwhile(db, original):
    result, done = analysed(db), Event()

    def pay():
        rounds = 0
        while not done.wait(0.05):
            cypher(
                db,
                "MATCH (it:Account) WITH it ORDER BY it.number DESC SET it.age = it.age + 1 "
                "CREATE (it)-[:SAW]->(:Advert)",
            )
            rounds += 1
        return rounds

    with ThreadPoolExecutor() as pool:
        other = pool.submit(pay)
        try:
            summary = db.write(result, indexes=False, link=True, rate=80)
            assert stored(db) == expected(result)
            db.clear()
        finally:
            done.set()
    assert summary.skipped == []
    rounds = other.result()
    cypher(db, "MATCH (it:Account) SET it.age = it.age - $rounds", rounds=rounds)
    [adverts] = cypher(db, "MATCH (it:Advert) DETACH DELETE it RETURN count(*) AS count")
    assert adverts["count"] == 40 * rounds > 0
    assert snapshot(db) == original


@pytest.mark.slow
def test_a_small_server_that_crashes_and_then_turns_read_only(
    start_server, server_version, tmp_path
):
    """One test, as each start of a server takes seconds."""
    little = {"db.memory.transaction.max": "2m"}
    server = start_server(server_version)
    with ga.connect(env_file=server.env_file) as db:
        town(db, 6000)
        cypher(db, "CREATE CONSTRAINT FOR (it:Account) REQUIRE it.iban IS UNIQUE")
        original, result, sizes = snapshot(db), analysed(db), []

        def crash_once(size):
            sizes.append(size)
            if len(sizes) == 1:
                processes.end(psutil.Process(server.status().pid), patience=0)
                server.start(settings=little, plugin=False)

        # The rate only makes for several batches. Its waits are over before the server is back.
        with after_batches(crash_once):
            db.write(result, rate=12_000)
        assert sizes[0] == 3000
        assert max(sizes[1:]) < 3000
        assert statuses(db) == ["complete"]
        assert stored(db) == expected(result)
        assert db.write(result).written == 0
        assert db.clear().nodes == 6000

        server.stop()
        server.start(settings={"server.databases.default_to_read_only": "true"}, plugin=False)
        analysed(db).save(tmp_path)
        folder = ga.Result.load(tmp_path)
        assert query_result(folder, "edges", {})["weight"].tolist() == [9000, 5000]
        with pytest.raises(DatabaseError, match=r"read.only.*--output"):
            check_write(db.connection, Projection(**ACCOUNTS), folder.columns, Writing())
        with pytest.raises(DatabaseError, match=r"read.only.*--output"):
            db.write(folder)
        assert snapshot(db) == original

"""Calls and the caller's transaction: its locks, its timeout, and who may see a job."""

import neo4j
import pytest
from neo4j.exceptions import Neo4jError

from graphad_neo4j.store.database import connect
from graphad_neo4j.worker.protocol import Kind
from tests.plugin.calls import KEYS, call, refusal, run
from tests.plugin.workers import wait_for
from tests.store.helpers import snapshot

WRITE = "CALL graphad.oddball.write($keys) YIELD notes RETURN notes"


def progress(db, job):
    return run(db, "CALL graphad.listProgress($job)", job=job)[0]


def ended(db, job):
    wait_for(lambda: progress(db, job)["status"] not in ("queued", "running"))
    return progress(db, job)


@pytest.mark.slow
def test_a_write_behind_the_callers_locks_fails_and_does_not_hang(db):
    before = snapshot(db)
    statement = f"MATCH (it:Account) SET it.age = 1 WITH count(*) AS locked {WRITE}"
    assert "The calling transaction holds locks" in refusal(db, statement)
    db.clear()
    assert snapshot(db) == before


@pytest.mark.slow
def test_a_write_after_a_seek_by_index_stores_its_results_without_indexes(db):
    [first] = run(db, "MATCH (it:Account) RETURN min(it.id) AS id")
    statement = f"MATCH (it:Account {{id: $id}}) WITH it {WRITE}"
    [row] = run(db, statement, keys=KEYS, **first)
    assert any("no index" in note for note in row["notes"])
    assert db.runs()["status"].tolist() == ["complete"]


@pytest.mark.slow
def test_a_detached_write_outlives_its_caller_and_waits_for_its_locks(db):
    with db.connection.driver.session() as session, session.begin_transaction() as tx:
        tx.run("MATCH (it:Account) SET it.age = it.age").consume()
        keys = KEYS | {"detach": True, "jobId": "nightly"}
        assert tx.run("CALL graphad.oddball.write($keys)", keys=keys).single()["jobId"] == "nightly"
        wait_for(lambda: (progress(db, "nightly")["step"] or "").startswith("Writing to Account"))
        assert "is under way" in refusal(db, jobId="nightly")
        tx.rollback()
    summary = ended(db, "nightly")["summary"]
    [stored] = run(db, "MATCH (it) RETURN count(it.graphadOddballScore) AS nodes")
    assert (summary["status"], summary["nodesWritten"]) == ("complete", stored["nodes"])


def test_a_detached_write_reports_its_failure_to_its_owner_alone(db, server):
    assert "Did you mean detach?" in refusal(db, WRITE, detach=True, detatch=True)
    try:
        call(db, "oddball.write", detach=True, jobId="mine", nodeLabels="Acount")
    except Neo4jError as error:  # it may fail before the call has returned
        assert "Did you mean Account?" in error.message  # noqa: PT017
    assert "Did you mean Account?" in ended(db, "mine")["error"]

    run(db, "CREATE OR REPLACE USER other SET PASSWORD 'long enough' CHANGE NOT REQUIRED")
    try:
        with connect(server.status().uri, ("other", "long enough")) as other:
            assert run(other, "CALL graphad.listProgress()") == []
            assert "You have no job" in refusal(other, "CALL graphad.cancel('mine')")
    finally:
        run(db, "DROP USER other")


def test_statements_run_as_the_calling_user(bank, server, fake_worker):
    def script(line):
        line.take_call()
        return line.ask("read", "CALL dbms.showCurrentUser() YIELD username RETURN username")

    worker = fake_worker(script)
    run(bank, "CREATE OR REPLACE USER other SET PASSWORD 'long enough' CHANGE NOT REQUIRED")
    try:
        with connect(server.status().uri, ("other", "long enough")) as other:
            refusal(other)
    finally:
        run(bank, "DROP USER other")
    assert wait_for(lambda: worker.outcomes)[0][1] == [["username"], "other"]


def test_a_cancel_hangs_up_on_the_worker(bank, fake_worker):
    worker = fake_worker(lambda line: (line.take_call(), line.send(Kind.ACCEPTED), line.rest()))
    call(bank, "oddball.write", detach=True, jobId="endless")
    assert run(bank, "CALL graphad.cancel('endless')")[0]["status"] == "cancelled"
    wait_for(lambda: worker.outcomes)


def test_a_timeout_hangs_up_on_the_worker(bank, fake_worker):
    calls = []
    worker = fake_worker(lambda line: (calls.append(line.take_call()), line.rest()))

    def times_out_at_the_worker():  # on a slow machine, the time can be up before it is reached
        with pytest.raises(Neo4jError, match=r"(?i)timeout|terminated"):
            run(bank, neo4j.Query("CALL graphad.oddball.stats()", timeout=0.5))
        return calls

    wait_for(times_out_at_the_worker)
    wait_for(lambda: worker.outcomes)

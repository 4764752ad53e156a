"""The plugin, facing a worker that is absent, wrong or ill. The database must come to no harm."""

import random
import socket

import pytest

from graphad_neo4j.store.database import connect
from graphad_neo4j.worker.packing import LIST, pack
from graphad_neo4j.worker.protocol import HEADER, Kind, frame
from tests.plugin.calls import call, refusal, run
from tests.plugin.workers import FakeWorker, settings_text, wait_for
from tests.store.helpers import snapshot

CHANGES = [
    ("write", "CREATE (it:Intruder) RETURN 1"),
    ("write", "MATCH (it:Account) SET it.age = 0 RETURN count(*)"),
    ("write", "MATCH ()-[it]->() DELETE it RETURN count(*)"),
    ("write", "CALL db.createLabel('Intruder') RETURN 1"),
    ("write", "CALL () { CREATE (:Intruder) } IN TRANSACTIONS RETURN 1"),
    ("schema", "CREATE INDEX intruder FOR (it:Account) ON (it.age)"),
    ("schema", "CREATE USER intruder SET PASSWORD 'long enough'"),
]


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_an_absent_worker_is_told_how_to_start(bank, point_plugin, closed_port):
    point_plugin(port=closed_port)
    assert "Start it with: graphad serve" in refusal(bank)
    [version] = run(bank, "CALL graphad.version()")
    assert version["worker"] is None
    assert "graphad serve" in version["problem"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"secret": "short"}, "needs a secret of at least 32 characters"),
        ({"port": "many"}, "'port' in graphad.conf must be a number"),
        ({"host": "0.0.0.0"}, "needs TLS"),
    ],
)
def test_unsafe_settings_are_refused(bank, point_plugin, closed_port, settings, message):
    point_plugin(**{"port": closed_port} | settings)
    assert message in refusal(bank)


@pytest.mark.parametrize(
    ("greeting", "message"),
    [
        (
            {"version": "0.0.1"},
            "and the worker 0.0.1. With the worker's graphad, run",
        ),
        ({"secret": "another"}, "has another secret"),
    ],
)
def test_a_wrong_worker_never_gets_the_call(bank, fake_worker, greeting, message):
    worker = fake_worker(lambda line: (line.greet_as_worker(**greeting), line.rest())[1])
    assert message in refusal(bank)
    assert wait_for(lambda: worker.outcomes) == [b""]


def test_a_worker_that_dies_fails_the_call(bank, fake_worker):
    fake_worker(lambda line: line.take_call())
    assert "has stopped" in refusal(bank)


def test_a_worker_that_hangs_fails_the_call(bank, fake_worker):
    fake_worker(lambda line: (line.take_call(), line.rest()), silence_seconds=1)
    assert "hangs" in refusal(bank)


def test_a_dying_worker_leaves_no_statement_running(bank, fake_worker):
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a + b) % 7"

    def running():
        return run(bank, "SHOW TRANSACTIONS WHERE currentQuery = $text", text=endless)

    def script(line):
        line.take_call()
        line.send(Kind.STATEMENT, 1, "read", endless, {})
        return wait_for(running)

    worker = fake_worker(script)
    assert "has stopped" in refusal(bank)
    assert wait_for(lambda: worker.outcomes)
    wait_for(lambda: not running())


@pytest.mark.parametrize("mode", ["stream", "stats"])
def test_stream_and_stats_cannot_write_whatever_the_worker_asks(bank, fake_worker, mode):
    def script(line):
        line.take_call()
        replies = [line.ask(*change)[0] for change in CHANGES]
        line.send(Kind.PAGE, "CREATE (node:Intruder) RETURN node", {})
        line.send(Kind.END)
        line.rest()
        return replies

    before = snapshot(bank)
    worker = fake_worker(script)
    assert "not allowed" in refusal(bank, f"CALL graphad.oddball.{mode}($keys)")
    assert wait_for(lambda: worker.outcomes) == [[Kind.REFUSAL] * len(CHANGES)]
    assert snapshot(bank) == before


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (source)-->(target) SET source.age = 0 RETURN source, target", "could change"),
        (
            "LOAD CSV FROM 'file:///a.csv' AS row MATCH (source)-->(target) RETURN source, target",
            "cannot use LOAD CSV",
        ),
        (
            "MATCH (source)-->(target) RETURN source, target, "
            "[_ IN [1] | COUNT { LOAD CSV FROM 'file:///a.csv' AS row RETURN row }][0] AS weight",
            "cannot use LOAD CSV",
        ),
        (
            "CALL graphad.edges.stream() YIELD source, target RETURN source, target",
            "A projection cannot call graphad.edges.stream",
        ),
        ("MATCH (source:Acount)-->(target) RETURN source, target", "Did you mean Account?"),
        ("MATCH (source) RETRN source", "The query is not valid."),
    ],
)
def test_a_projection_query_is_vetted_in_every_mode(bank, query, message):
    for mode in ("stream", "write"):
        statement = f"CALL graphad.oddball.{mode}({{cypher: $keys.cypher}})"
        assert message in refusal(bank, statement, cypher=query)


def test_random_bytes_for_a_greeting_fail_the_call(bank, fake_worker):
    chance = random.Random(0)
    fake_worker(lambda line: line.socket.sendall(chance.randbytes(chance.choice([3, 40, 5000]))))
    for _ in range(10):
        assert "graphad worker" in refusal(bank)


def test_random_bytes_after_the_greeting_fail_the_call(bank, fake_worker):
    chance, before = random.Random(1), snapshot(bank)
    valid = pack(1, "read", "RETURN $a", {"a": [1, "b", None, 2.5] * 5})

    def damaged():
        body = bytearray(valid)
        body[chance.randrange(len(body))] = chance.randrange(12)
        return frame(Kind.STATEMENT, bytes(body))

    noises = [
        HEADER.pack(Kind.ROW, 2**31 - 1),
        HEADER.pack(Kind.ROW, 2**32 - 1),
        frame(Kind.ROW, bytes([LIST, 1, 0, 0, 0]) * 100_000),
        *(chance.randbytes(200) for _ in range(10)),
        *(frame(kind, chance.randbytes(60)) for kind in sorted({*Kind} - {Kind.END, Kind.FAILED})),
        *(damaged() for _ in range(20)),
    ]
    left = iter(noises)
    fake_worker(lambda line: (line.take_call(), line.socket.sendall(next(left))))
    for _ in noises:
        assert "The graphad worker at" in refusal(bank, "CALL graphad.oddball.write($keys)")
    assert snapshot(bank) == before


def test_a_reply_too_large_for_a_message_is_refused_and_the_call_goes_on(bank, fake_worker):
    def script(line):
        line.take_call()
        kind, (code, _) = line.ask("read", "RETURN [_ IN range(1, 70) | $a]", {"a": bytes(2**20)})
        line.send(Kind.ROW, {"notes": [chr(kind), code]})
        line.send(Kind.END)
        line.rest()

    fake_worker(script)
    assert call(bank, "oddball.stats")[0]["notes"] == [chr(Kind.REFUSAL), "MessageMemory"]


@pytest.mark.slow
def test_streams_cannot_fill_the_heap(start_server):
    def script(line):
        line.take_call()
        for _ in range(8 * next(megabytes)):  # Java would round a whole megabyte up to two
            line.send(Kind.PAGE, "RETURN 1.0 AS oddballScore", {"ballast": bytes(2**17)})
        line.send(Kind.END)
        line.rest()

    megabytes, small = iter([10_000, 60, 60]), start_server(heap="400m", plugin=True)
    with FakeWorker(script) as worker, connect(env_file=small.env_file) as db:
        (small.home / "plugins" / "graphad.conf").write_text(settings_text(port=worker.port))
        assert "a quarter of Neo4j's heap" in refusal(db, "CALL graphad.oddball.stream()")
        # Neither a failed stream nor an unfinished one keeps its share.
        for _ in range(2):
            assert run(db, "CALL graphad.oddball.stream() YIELD node RETURN node LIMIT 1")

"""A real worker: strangers, noise, a full queue, and computations that end badly."""

import os
import random
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from graphad_neo4j.errors import InputError
from graphad_neo4j.worker.channel import Channel
from graphad_neo4j.worker.packing import pack
from graphad_neo4j.worker.protocol import GREETING, HEADER, Kind, frame
from graphad_neo4j.worker.runner import answer
from graphad_neo4j.worker.settings import Settings
from tests.plugin.calls import call, refusal, run
from tests.plugin.workers import SECRET, Line, OwnWorker, is_alive, settings_text, wait_for

ENDLESS = {"jobId": "doomed", "epochs": 10**6, "tolerance": 0.0}


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with OwnWorker(tmp_path_factory.mktemp("worker"), calls=1, queue=1) as started:
        yield started


@contextmanager
def line_to(worker):
    with socket.create_connection(("127.0.0.1", worker.port)) as connected:
        yield Line(connected)


@contextmanager
def calling(worker, procedure="oddball.stats"):
    """Nobody answers its statements, so a call that has any lasts as long as the block."""
    with line_to(worker) as line:
        line.greet_as_plugin()
        line.send(Kind.CALL, procedure, {}, "neo4j", [])
        yield line


def until(line, *kinds):
    while (found := line.receive())[0] not in (*kinds, Kind.FAILED, Kind.END):
        pass
    return found


def serves(worker):
    with calling(worker, "oddball.list") as line:
        return until(line)[0] == Kind.END


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("port=7699", "needs a secret"),
        (settings_text(host="0.0.0.0"), "needs TLS"),
        (settings_text(prot=1), "No option 'prot'. Did you mean port?"),
        (settings_text(calls=0), "Option 'calls' should be greater"),
        (f"# a comment\n{SECRET}", "Line 2 of .* must have the form key=value.$"),
    ],
)
def test_unsafe_or_mistyped_settings_are_refused(tmp_path, text, message):
    (file := tmp_path / "graphad.conf").write_text(text)
    with pytest.raises(InputError, match=message):
        Settings.read(file)


def test_variables_win_and_the_default_is_loopback(tmp_path, monkeypatch):
    (file := tmp_path / "graphad.conf").write_text(settings_text(port=1))
    monkeypatch.setenv("GRAPHAD_WORKER_PORT", "2")
    settings = Settings.read(file)
    assert (settings.host, settings.port) == ("127.0.0.1", 2)
    assert SECRET not in repr(settings)


def test_a_call_whose_worker_has_ended_ends_without_a_traceback(caplog):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb", buffering=0) as out:
        channel = Channel(out)
        channel.close(failure := answer(channel, pack("oddball.list", {}, "neo4j", [])))
    assert (failure, caplog.text) == ("The worker has ended.", "")


@pytest.mark.slow
def test_a_stranger_gets_nothing(worker):
    earlier = len(worker.log.read_text())
    with line_to(worker) as line, pytest.raises((EOFError, ConnectionError)):
        line.greet_as_plugin("a guess")
    chance = random.Random(0)
    for start in (b"", GREETING) * 10:
        with line_to(worker) as line, suppress(ConnectionError):
            line.socket.sendall(start + chance.randbytes(chance.choice([100, 100_000])))
            assert not any(line.rest()[len(GREETING) + 32 :])
    assert serves(worker)
    assert "Traceback" not in worker.log.read_text()[earlier:]


@pytest.mark.slow
def test_noise_from_the_plugin_fails_only_that_call(worker):
    chance = random.Random(1)
    noises = [
        HEADER.pack(Kind.CALL, 2**32 - 1),
        frame(Kind.CALL, pack(1, 2, 3, 4)),
        *(frame(kind, chance.randbytes(50)) for kind in [*Kind, *[Kind.CALL] * 20]),
    ]
    for noise in noises:
        with line_to(worker) as line, suppress(EOFError, ConnectionError):
            line.greet_as_plugin()
            line.socket.sendall(noise)
            assert until(line)[0] == Kind.FAILED
    with calling(worker) as line:
        number = until(line, Kind.STATEMENT)[1][:9]
        line.socket.sendall(frame(Kind.LAST_ROWS, number + b"\xff" + chance.randbytes(50)))
        assert b"damaged" in until(line)[1]
    assert serves(worker)


@pytest.mark.slow
def test_calls_beyond_the_limit_wait_and_then_are_refused(worker):
    with calling(worker) as first:
        until(first, Kind.STATEMENT)
        with calling(worker, "oddball.list") as second:
            assert second.receive()[0] == Kind.QUEUED
            with calling(worker) as third:
                assert b"The worker is busy" in until(third)[1]
            first.socket.close()
            assert until(second)[0] == Kind.END


@pytest.mark.slow
def test_terminating_the_transaction_kills_the_computation(bank, worker, point_plugin):
    point_plugin(port=worker.port)
    with ThreadPoolExecutor(1) as pool:
        failure = pool.submit(refusal, bank, "CALL graphad.done.stats($keys)", **ENDLESS)
        try:
            wait_for(lambda: any(each["status"] == "running" for each in jobs(bank)))
            [runner] = worker.runners()
            runner.suspend()  # as deaf as in a compiled kernel
        finally:
            run(
                bank,
                "SHOW TRANSACTIONS YIELD transactionId AS id, currentQuery "
                "WHERE currentQuery STARTS WITH 'CALL graphad.done' "
                "TERMINATE TRANSACTION id YIELD message RETURN message",
            )
        assert "terminated" in failure.result()
    wait_for(lambda: not is_alive(runner))
    assert call(bank, "oddball.stats")


def jobs(db):
    return run(db, "CALL graphad.listProgress('doomed')")


@pytest.mark.slow
def test_a_computation_killed_for_its_memory_fails_only_that_call(worker):
    with calling(worker) as line:
        until(line, Kind.STATEMENT)
        [runner] = worker.runners()
        runner.kill()
        assert b"most likely for lack of memory" in until(line)[1]
    assert serves(worker)


@pytest.mark.slow
def test_tls_and_the_memory_limit(bank, own_worker, point_plugin, tmp_path):
    for each in ("worker", "other"):
        command = (
            f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {each}.key -out {each}.pem "
            "-subj /CN=graphad -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    small = {"GRAPHAD_MEMORY_GB": "0.001"}
    worker = own_worker(env=small, certificate="worker.pem", private_key="worker.key")

    point_plugin(port=worker.port, certificate=tmp_path / "worker.pem")
    assert not run(bank, "CALL graphad.estimate()")[0]["fits"]
    assert "GB of memory" in refusal(bank)
    for wrong in ({"certificate": tmp_path / "other.pem"}, {"host": "localhost"}):
        point_plugin(**{"port": worker.port, "certificate": tmp_path / "worker.pem"} | wrong)
        assert "TLS with the worker" in refusal(bank)
    point_plugin(port=worker.port)
    assert "it expects TLS" in refusal(bank)


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_no_computation_outlives_the_worker(own_worker, sent):
    worker = own_worker()
    with calling(worker) as line:
        until(line, Kind.STATEMENT)
        runners = worker.runners()
        worker.process.send_signal(sent)
        wait_for(lambda: not any(map(is_alive, [worker.process, *runners])))
    assert runners
    assert "Traceback" not in worker.log.read_text()

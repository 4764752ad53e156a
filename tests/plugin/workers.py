"""Workers that tests control: a real one of their own, and a scripted stand-in."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from threading import Thread

import psutil

from graphad_neo4j.errors import GraphadError
from graphad_neo4j.local.settings import free_ports
from graphad_neo4j.worker import protocol, runner
from graphad_neo4j.worker.channel import Channel
from graphad_neo4j.worker.packing import Unpacker, pack
from graphad_neo4j.worker.protocol import GREETING, HEADER, TOKEN_BYTES, Kind, frame, proof
from graphad_neo4j.worker.settings import Settings

SECRET = "only-for-tests-" * 3
PATIENCE_SECONDS = 180


def settings_text(**settings):
    return "".join(f"{key}={value}\n" for key, value in {"secret": SECRET, **settings}.items())


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class OwnWorker:
    def __init__(self, folder, env=None, **settings):
        [self.port] = free_ports(0)
        self.config, self.log = folder / "graphad.conf", folder / "worker.log"
        self.config.write_text(settings_text(port=self.port, **settings))
        with self.log.open("wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "graphad_neo4j", "serve", "--config", self.config],
                env=os.environ | (env or {}),
                stderr=log,
                stdin=subprocess.DEVNULL,
            )

    def answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(GraphadError):
            protocol.check(Settings.read(self.config))
            return True
        return False

    def runners(self):
        return [each for each in self.process.children() if is_alive(each)]

    def __enter__(self):
        wait_for(self.answers)
        return self

    def __exit__(self, *_):
        with suppress(psutil.NoSuchProcess):
            for each in [*self.process.children(), self.process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        self.process.wait()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Line:
    """Either end of the protocol, on a plain socket."""

    def __init__(self, connected):
        connected.settimeout(PATIENCE_SECONDS)
        self.socket = connected

    def take(self, size):
        data = b""
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise EOFError
            data += more
        return data

    def send(self, kind, *values):
        self.socket.sendall(frame(kind, pack(*values)))

    def receive(self):
        kind, size = HEADER.unpack(self.take(HEADER.size))
        return kind, self.take(size)

    def rest(self):
        """All that comes until the other end hangs up."""
        data = b""
        with suppress(ConnectionError):
            while more := self.socket.recv(65536):
                data += more
        return data

    def greet_as_worker(self, secret=SECRET, version=protocol.VERSION):
        tokens = self.take(len(GREETING) + TOKEN_BYTES)[len(GREETING) :], os.urandom(TOKEN_BYTES)
        self.socket.sendall(GREETING + tokens[1])
        self.take(TOKEN_BYTES)
        hello = frame(Kind.VERSION_IS, version.encode())
        self.socket.sendall(proof(secret, b"worker", *tokens) + hello)

    def take_call(self):
        self.greet_as_worker()
        return self.receive()

    def greet_as_plugin(self, secret=SECRET):
        self.socket.sendall(GREETING + (ours := os.urandom(TOKEN_BYTES)))
        theirs = self.take(len(GREETING) + TOKEN_BYTES)[len(GREETING) :]
        self.socket.sendall(proof(secret, b"plugin", ours, theirs))
        self.take(TOKEN_BYTES)
        return self.receive()

    def ask(self, purpose, statement, parameters=None):
        """Have the plugin run a statement: the kind of its reply, and the values after the id."""
        self.send(Kind.STATEMENT, 1, purpose, statement, parameters or {})
        kind, body = self.receive()
        reply, values = Unpacker(body), []
        while reply.has_more():
            values.append(reply.next())
        return kind, values[1:]


def compute_here(line):
    """A script that runs the real procedures in this process, where a test can lower limits."""
    _, call = line.take_call()
    with line.socket.makefile("wb") as out:
        channel = Channel(out)

        def listen():
            with suppress(EOFError, OSError):
                while True:
                    channel.deliver(*line.receive())

        (listener := Thread(target=listen)).start()
        channel.close(runner.answer(channel, call))
        listener.join()


class FakeWorker:
    """Runs `script(line)` for each call, and keeps what it returns."""

    def __init__(self, script):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.script, self.outcomes = script, []
        self.thread = Thread(target=self._serve, daemon=True)

    def _serve(self):
        with suppress(OSError):
            while True:
                connected, _ = self.listener.accept()
                with connected, suppress(OSError, EOFError):
                    self.outcomes.append(self.script(Line(connected)))

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

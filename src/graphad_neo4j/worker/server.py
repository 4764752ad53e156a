"""The listening process. It admits calls, and relays each to a runner, a process that computes.

A compiled kernel cannot be interrupted and may be killed for its memory. In a process of its own,
the first costs a kill, and the second one call.
"""

from __future__ import annotations

import asyncio
import logging
import ssl
import sys
from asyncio import StreamReader, StreamWriter
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from graphad_neo4j.errors import InputError
from graphad_neo4j.worker.protocol import (
    HANDSHAKE_SECONDS,
    HEARTBEAT_SECONDS,
    Kind,
    ProtocolError,
    frame,
    read_frame,
    welcome,
)
from graphad_neo4j.worker.settings import Settings

log = logging.getLogger("graphad.worker")

_BUFFER_BYTES = 4 << 20
_DIED = (
    "The worker's computing process died, most likely for lack of memory. Choose a smaller "
    "projection, or give the worker more (see graphad.estimate). Else its log has the cause."
)


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.turns = asyncio.Semaphore(settings.calls)
        self.admitted = 0
        self.idle: list[Process] = []

    async def serve(self) -> None:
        host, port = self.settings.host, self.settings.port
        try:
            server = await asyncio.start_server(
                self._connected, host, port, ssl=self._tls(), limit=_BUFFER_BYTES
            )
        except OSError as error:
            raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        log.info("Listening on %s:%d", host, port)
        self.idle.append(await _new_runner())
        try:
            await asyncio.Future()
        finally:
            server.close()
            for runner in self.idle:
                await _kill(runner)

    def _tls(self) -> ssl.SSLContext | None:
        if self.settings.certificate is None:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.settings.certificate, self.settings.private_key, "")
        except OSError:
            raise InputError(
                "certificate and private_key must be PEM files that belong together, and the key "
                "must have no password."
            ) from None
        return context

    async def _connected(self, reader: StreamReader, writer: StreamWriter) -> None:
        try:
            await asyncio.wait_for(welcome(reader, writer, self.settings.secret), HANDSHAKE_SECONDS)
            kind, call = await asyncio.wait_for(read_frame(reader), self.settings.silence_seconds)
            if kind != Kind.CALL:
                raise ProtocolError("It did not begin with a call.")
            await self._admit(call, reader, writer)
        except ProtocolError as error:
            log.warning("Turned away %s. %s", writer.get_extra_info("peername")[0], error)
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # a health check, a cancelled call, or the worker's own end
        finally:
            writer.close()

    async def _admit(self, call: bytes, reader: StreamReader, writer: StreamWriter) -> None:
        calls, queue = self.settings.calls, self.settings.queue
        if self.admitted >= calls + queue:
            refusal = (
                f"The worker is busy: it runs {calls} at a time, and lets {queue} wait. Call again "
                "later, or raise calls or queue in graphad.conf."
            )
            writer.write(frame(Kind.FAILED, refusal.encode()))
            return
        self.admitted += 1
        turn = asyncio.ensure_future(self.turns.acquire())
        try:
            while not (await asyncio.wait([turn], timeout=HEARTBEAT_SECONDS))[0]:
                if reader.at_eof():
                    return
                writer.write(frame(Kind.QUEUED))
                await writer.drain()
            last = await self._compute(call, reader, writer)
        finally:
            self.admitted -= 1
            if not turn.cancel():
                self.turns.release()
        writer.write(last)  # only now, so that the caller's next call finds the place free
        with suppress(TimeoutError):  # closing with bytes unread could discard those just sent
            await asyncio.wait_for(reader.read(), HANDSHAKE_SECONDS)

    async def _compute(self, call: bytes, reader: StreamReader, writer: StreamWriter) -> bytes:
        """Relay until the call is over, and return its last frame."""
        self.idle = [each for each in self.idle if each.returncode is None]
        runner = self.idle.pop() if self.idle else await _new_runner()
        assert runner.stdin
        assert runner.stdout
        runner.stdin.write(frame(Kind.CALL, call))
        answer = asyncio.ensure_future(_from_runner(runner.stdout, writer))
        replies = asyncio.ensure_future(_to_runner(reader, runner.stdin))
        last = None
        try:
            await asyncio.wait([answer, replies], return_when=asyncio.FIRST_COMPLETED)
            last = answer.result() if answer.done() else replies.result()
        finally:
            answer.cancel()
            replies.cancel()
            await asyncio.gather(answer, replies, return_exceptions=True)
            if last is None:
                await _kill(runner)
                if not self.idle and not _ending():
                    self.idle.append(await _new_runner())
            else:
                self.idle.append(runner)
        return last or frame(Kind.FAILED, _DIED.encode())


async def _from_runner(runner: StreamReader, plugin: StreamWriter) -> bytes | None:
    """The last frame, or None if the runner died."""
    while True:
        try:
            kind, body = await read_frame(runner)
        except EOFError:
            log.warning("A computing process died.")
            return None
        if kind in (Kind.END, Kind.FAILED):
            return frame(kind, body)
        plugin.write(frame(kind, body))
        await plugin.drain()


async def _to_runner(plugin: StreamReader, runner: StreamWriter) -> None:
    # Not drained: a runner that has stopped reading must not hide that the plugin hung up.
    while True:
        kind, body = await read_frame(plugin)
        if kind not in (Kind.SOME_ROWS, Kind.LAST_ROWS, Kind.REFUSAL):
            raise ProtocolError("It sent something other than a reply.")
        runner.write(frame(kind, body))


async def _new_runner() -> Process:
    # With -P, a stray file in the working folder cannot pose as a module.
    command = sys.executable, "-P", "-m", "graphad_neo4j.worker.runner"
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, limit=_BUFFER_BYTES, start_new_session=True
    )


async def _kill(runner: Process) -> None:
    with suppress(ProcessLookupError):
        runner.kill()
    await runner.communicate()


def _ending() -> bool:
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0

"""How the plugin and the worker meet and talk. Link.java is the other end.

Each sends a greeting and a random token. The plugin, and then the worker, signs both tokens with
the secret. After that come frames: a byte for the kind, four for the size, and the body.
"""

import asyncio
import hmac
import secrets
import ssl
import struct
from enum import IntEnum
from importlib.metadata import version

from graphad_neo4j.errors import GraphadError
from graphad_neo4j.worker.settings import Settings

GREETING = b"graphad1"
TOKEN_BYTES = 32
HANDSHAKE_SECONDS = 10
HEARTBEAT_SECONDS = 0.5
HEADER = struct.Struct(">BI")
LARGEST_RECEIVED, LARGEST_SENT = 64 << 20, 32 << 20
VERSION = version("graphad-neo4j")


class Kind(IntEnum):
    # From the plugin.
    CALL = ord("C")
    SOME_ROWS = ord("M")
    LAST_ROWS = ord("L")
    REFUSAL = ord("X")
    # From the worker.
    VERSION_IS = ord("V")
    QUEUED = ord("Q")
    ACCEPTED = ord("A")
    PROGRESS = ord("P")
    STATEMENT = ord("S")
    ABANDON = ord("B")
    ROW = ord("R")
    PAGE = ord("G")
    FAILED = ord("F")
    END = ord("E")


class ProtocolError(GraphadError):
    """The other end is a stranger, or broke the rules."""


def frame(kind: int, body: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(body)) + body


async def read_frame(reader: asyncio.StreamReader) -> tuple[int, bytes]:
    kind, size = HEADER.unpack(await reader.readexactly(HEADER.size))
    if size > LARGEST_RECEIVED:
        raise ProtocolError(f"A message of {size:,} bytes is too large.")
    return kind, await reader.readexactly(size)


def proof(secret: str, role: bytes, plugin_token: bytes, worker_token: bytes) -> bytes:
    return hmac.digest(secret.encode(), role + plugin_token + worker_token, "sha256")


async def welcome(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, secret: str) -> None:
    """The worker's half of the handshake. A stranger learns nothing that depends on the secret."""
    tokens = await _token(reader), secrets.token_bytes(TOKEN_BYTES)
    writer.write(GREETING + tokens[1])
    given = await reader.readexactly(TOKEN_BYTES)
    if not hmac.compare_digest(given, proof(secret, b"plugin", *tokens)):
        writer.write(bytes(TOKEN_BYTES))
        raise ProtocolError("It has another secret.")
    writer.write(proof(secret, b"worker", *tokens) + frame(Kind.VERSION_IS, VERSION.encode()))


async def visit(settings: Settings) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """The plugin's half, for health checks."""
    tls = None
    if settings.certificate:
        tls = ssl.create_default_context(cafile=settings.certificate)
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        tls.check_hostname = False  # the worker may listen on all addresses, or on an inner one
    reader, writer = await asyncio.open_connection(settings.host, settings.port, ssl=tls)
    try:
        writer.write(GREETING + (ours := secrets.token_bytes(TOKEN_BYTES)))
        tokens = ours, await _token(reader)
        writer.write(proof(settings.secret, b"plugin", *tokens))
        given = await reader.readexactly(TOKEN_BYTES)
        if not hmac.compare_digest(given, proof(settings.secret, b"worker", *tokens)):
            raise ProtocolError("It has another secret.")
        await read_frame(reader)
    except BaseException:
        writer.close()
        raise
    return reader, writer


def check(settings: Settings) -> None:
    """Raise unless a worker with these settings answers."""

    async def knock() -> None:
        _, writer = await asyncio.wait_for(visit(settings), HANDSHAKE_SECONDS)
        writer.transport.abort()

    try:
        asyncio.run(knock())
    except (OSError, EOFError, ProtocolError) as error:
        address = f"{settings.host}:{settings.port}"
        raise GraphadError(f"No worker with these settings at {address}. {error}") from None


async def _token(reader: asyncio.StreamReader) -> bytes:
    if await reader.readexactly(len(GREETING)) != GREETING:
        raise ProtocolError("It does not speak graphad's protocol.")
    return await reader.readexactly(TOKEN_BYTES)

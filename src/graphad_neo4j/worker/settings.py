"""graphad.conf, the one file that the plugin and the worker both read."""

from __future__ import annotations

import ipaddress
import os
import socket
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from graphad_neo4j.errors import InputError
from graphad_neo4j.options import Options

VARIABLE = "GRAPHAD_WORKER_"
_SHORTEST_SECRET = 32


class Settings(Options):
    host: str = "127.0.0.1"
    port: int = Field(default=7699, ge=1, le=65_535)
    secret: str = Field(default="", repr=False)
    certificate: Path | None = None
    private_key: Path | None = None
    calls: int = Field(default=2, ge=1)
    queue: int = Field(default=8, ge=0)
    silence_seconds: int = Field(default=60, ge=1, le=86_400)

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if len(self.secret) < _SHORTEST_SECRET:
            raise ValueError(
                f"The worker needs a secret of at least {_SHORTEST_SECRET} characters. Give it the "
                f"plugin's graphad.conf with --config, or set {VARIABLE}SECRET."
            )
        if self.certificate is None and not _is_loopback(self.host):
            raise ValueError(
                f"Other machines can reach {self.host}, so the worker needs TLS there. Set "
                "certificate and private_key."
            )
        return self

    @classmethod
    def read(cls, file: Path | None) -> Settings:
        """Variables win over the file, and paths start from its folder."""
        values: dict[str, Any] = _entries(file) if file else {}
        for key in cls.model_fields:
            if value := os.environ.get(VARIABLE + key.upper(), "").strip():
                values[key] = value
        for key in values.keys() & {"certificate", "private_key"}:
            values[key] = (file or Path()).parent / values[key]
        return cls(**values)


def _entries(file: Path) -> dict[str, str]:
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{file} is not text in UTF-8.") from None
    entries = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        key, is_entry, value = map(str.strip, line.partition("="))
        if line and not line.startswith("#"):
            if not is_entry:  # the line is not quoted, as it may hold the secret
                raise InputError(f"Line {number} of {file} must have the form key=value.")
            if value:
                entries[key] = value
    return entries


def _is_loopback(host: str) -> bool:
    try:
        addresses = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        raise InputError(f"There is no host '{host}'.") from None
    return all(ipaddress.ip_address(each[4][0]).is_loopback for each in addresses)

"""The folder in which one server keeps its data, and what graphad remembers about it."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from dotenv import dotenv_values
from filelock import FileLock
from platformdirs import user_data_path

from graphad_neo4j.errors import ConflictError, InputError

HOST = "127.0.0.1"
USER = "neo4j"
DATABASE = "neo4j"

_FORMAT = 1
_OWN_FILES = "graphad-local"  # files with this stem mark a folder as ours
_HASH_ROUNDS = 1024


def default_home() -> Path:
    return Path(os.environ.get("GRAPHAD_HOME") or user_data_path("graphad", False) / "neo4j")


def default_env_file() -> Path:
    """Where the default home keeps its connection details, once it has been started."""
    return Home(default_home()).env_file


@dataclass(frozen=True)
class State:
    version: str
    password: str
    bolt_port: int
    http_port: int

    @property
    def uri(self) -> str:
        return f"bolt://{HOST}:{self.bolt_port}"

    @property
    def browser_url(self) -> str:
        return f"http://{HOST}:{self.http_port}/browser/"


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.env_file = self.path / "neo4j.env"
        self.conf = self.path / "conf"
        self.data = self.path / "data"
        self.plugins = self.path / "plugins"
        self.console_log = self.path / "logs" / "console.log"
        self.debug_log = self.path / "logs" / "debug.log"
        self.worker_log = self.path / "logs" / "worker.log"
        self._state_file = self.path / f"{_OWN_FILES}.json"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Have the folder to ourselves, making it if need be. Someone else's is refused."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            stems = {entry.stem for entry in self.path.iterdir()}
            if stems and _OWN_FILES not in stems:
                raise ConflictError(
                    f"{self.path} holds files that graphad did not put there. "
                    "Give --home a new or empty folder."
                )
            lock = FileLock(self.path / f"{_OWN_FILES}.lock").acquire()
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as a home: {error.strerror}.") from error
        with lock:
            yield

    def has_database(self) -> bool:
        return (self.data / "databases" / DATABASE).exists()

    def remove_data(self) -> None:
        shutil.rmtree(self.data, ignore_errors=True)

    def state(self) -> State | None:
        """What was last saved, or None for a new home."""
        if not self._state_file.is_file():
            return None
        try:
            saved = json.loads(self._state_file.read_text())
            if saved.pop("format") > _FORMAT:
                raise ConflictError(f"{self.path} was made by a newer graphad. Upgrade to use it.")
            # Whoever changes the password in Neo4j puts the new one in the env file.
            edited = dotenv_values(self.env_file, interpolate=False).get("NEO4J_PASSWORD")
            return State(**saved | {"password": edited or saved["password"]})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"Cannot read {self._state_file}: {error}. Restore it, or choose another --home."
            ) from error

    def save(self, state: State) -> None:
        write_private(self._state_file, json.dumps({"format": _FORMAT} | asdict(state)))
        password = state.password if state.password.isalnum() else _quoted(state.password)
        write_private(
            self.env_file,
            f"NEO4J_URI={state.uri}\nNEO4J_USERNAME={USER}\n"
            f"NEO4J_PASSWORD={password}\nNEO4J_DATABASE={DATABASE}\n",
        )

    def configure(self, settings: Mapping[str, str]) -> None:
        for folder in ("import", "logs", "plugins"):
            (self.path / folder).mkdir(exist_ok=True)
        lines = [f"{key}={value}".replace("\\", "\\\\") for key, value in settings.items()]
        header = "# Written anew by graphad at every start."
        write_private(self.conf / "neo4j.conf", "\n".join([header, *lines, ""]))

    def set_initial_password(self, password: str) -> None:
        """Write what `neo4j-admin dbms set-initial-password` writes, which only a first start
        reads. That command takes seconds, and shows the password in the process list."""
        salt = secrets.token_bytes(32)
        digest = salt + password.encode()
        for _ in range(_HASH_ROUNDS):
            digest = hashlib.sha256(digest).digest()
        credential = f"SHA-256,{digest.hex()},{salt.hex()},{_HASH_ROUNDS}"
        write_private(self.data / "dbms" / "auth.ini", f"{USER}:{credential}:\n")


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def write_private(file: Path, text: str) -> None:
    """Replace a file all at once, by one that only its owner can read."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)

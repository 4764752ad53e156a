"""Neo4j's jars: pinned by checksum, downloaded once, and shared by all homes."""

import hashlib
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from graphad_neo4j import progress
from graphad_neo4j.errors import DatabaseError

_DOWNLOADS_AT_ONCE = 8
_ATTEMPTS = 3
_TIMEOUT_SECONDS = 30


class Jar(NamedTuple):
    coordinate: str  # group:artifact:jar[:classifier]:version
    size: int
    sha256: str

    @property
    def artifact(self) -> str:
        return self.coordinate.split(":")[1]

    @property
    def file_name(self) -> str:
        group, artifact, _, *rest = self.coordinate.split(":")
        return "-".join([group, artifact, *rest]) + ".jar"

    def matches(self, file: Path) -> bool:
        if not file.is_file():
            return False
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256


def pinned(version: str) -> list[Jar]:
    lines = (files(__package__) / "pins" / f"{version}.txt").read_text().splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(coordinate, int(size), sha256) for coordinate, size, sha256 in rows]


def cache() -> Path:
    folder = os.environ.get("GRAPHAD_CACHE") or user_cache_path("graphad", appauthor=False)
    return Path(folder).expanduser().resolve()


def library(version: str) -> Path:
    """The folder with the jars of a version, every one of them checked."""
    jars = pinned(version)
    # The whole folder goes on the class path, so a changed list must get a folder of its own.
    edition = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:8]
    folder = cache() / f"neo4j-{version}-{edition}"
    fetch(jars, folder, f"Downloading Neo4j {version}")
    return folder


def fetch(jars: list[Jar], folder: Path, description: str) -> None:
    """Download those of `jars` that are missing from `folder`, or damaged."""
    if not _wanting(jars, folder):
        return
    folder.mkdir(parents=True, exist_ok=True)
    total = sum(jar.size for jar in jars)
    with progress.step(description, total) as advance, FileLock(folder / "download.lock"):
        wanted = _wanting(jars, folder)  # whoever held the lock may have done the work
        advance(total - sum(jar.size for jar in wanted))
        _Download(folder, advance).run(wanted)


def _wanting(jars: list[Jar], folder: Path) -> list[Jar]:
    with ThreadPoolExecutor() as pool:
        sound = list(pool.map(lambda jar: jar.matches(folder / jar.file_name), jars))
    return [jar for jar, is_sound in zip(jars, sound, strict=True) if not is_sound]


class _AbandonedError(Exception):
    """Ends the transfers still under way after a failure or Ctrl-C."""


class _Download:
    """Jars arrive in a side folder, and move into place only once their checksum is right."""

    def __init__(self, folder: Path, advance: progress.Advance) -> None:
        self._folder = folder
        self._partial = folder / "partial"
        self._advance = advance
        self._abandoned = threading.Event()

    def run(self, jars: list[Jar]) -> None:
        pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
        try:
            largest_first = sorted(jars, key=lambda jar: -jar.size)
            for done in as_completed([pool.submit(self._get, jar) for jar in largest_first]):
                done.result()
        finally:
            self._abandoned.set()
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(self._partial, ignore_errors=True)

    def _get(self, jar: Jar) -> None:
        for _ in range(_ATTEMPTS):
            try:
                file = self._transfer(jar)
            except (OSError, RuntimeError) as error:  # jgo: RuntimeError for "not found"
                reason = str(error)
                continue
            if jar.matches(file):
                file.replace(self._folder / jar.file_name)
                return
            reason = "its SHA-256 sum is not the pinned one"
        raise DatabaseError(
            f"Could not download {jar.coordinate}: {reason}. Start again to fetch what is still "
            "missing, or set GRAPHAD_MAVEN_REPOSITORY to the address of a Maven mirror."
        )

    def _transfer(self, jar: Jar) -> Path:
        from jgo.maven import MavenContext, PythonResolver

        mirror = os.environ.get("GRAPHAD_MAVEN_REPOSITORY")
        maven = MavenContext(
            PythonResolver(progress_callback=lambda name, size: nullcontext(self._received)),
            repo_cache=self._partial,
            remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
            timeout=_TIMEOUT_SECONDS,
        )
        group, name, _, *classifier, version = jar.coordinate.split(":")
        artifact = maven.project(group, name).at_version(version).artifact(*classifier)
        artifact.cached_path.unlink(missing_ok=True)  # jgo would take a fragment for the file
        self._received(0)
        return Path(artifact.resolve())

    def _received(self, size: int) -> None:
        if self._abandoned.is_set():
            raise _AbandonedError
        self._advance(size)

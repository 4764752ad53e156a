"""Starting and stopping the server of one home."""

import secrets
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from graphad_neo4j import progress
from graphad_neo4j.errors import ConflictError, DatabaseError, InputError, suggestion
from graphad_neo4j.local import jars, jvm, processes, readiness, worker
from graphad_neo4j.local.home import DATABASE, Home, State, default_home
from graphad_neo4j.local.plugin_files import PluginFiles
from graphad_neo4j.local.settings import check_heap, compose, free_ports
from graphad_neo4j.local.versions import DEFAULT_VERSION, VERSIONS

_SHUTDOWN_SECONDS = 120


@dataclass(frozen=True)
class Status:
    """A home's server as it is now. Process and addresses are None unless it runs."""

    running: bool
    home: Path
    env_file: Path
    version: str | None = None
    pid: int | None = None
    uri: str | None = None
    browser_url: str | None = None
    worker_pid: int | None = None
    """The process behind the procedures, which can outlast the server's crash."""


class LocalServer:
    """A Neo4j Community server that runs in the background and keeps everything in `home`.

    A new home gets `version`, by default the newest. A home with a database keeps its version.
    """

    def __init__(self, home: Path | str | None = None, version: str | None = None) -> None:
        if version is not None and version not in VERSIONS:
            raise InputError(f"No local Neo4j version {version}. {suggestion(version, VERSIONS)}")
        self._home = Home(Path(home or default_home()))
        self._plugin = PluginFiles(self._home.plugins)
        self._requested_version = version

    @property
    def home(self) -> Path:
        return self._home.path

    @property
    def version(self) -> str:
        state = self._home.state()
        return self._requested_version or (state.version if state else DEFAULT_VERSION)

    @property
    def env_file(self) -> Path:
        """The NEO4J_* variables that reach this server, password included."""
        return self._home.env_file

    @property
    def browser_url(self) -> str:
        if url := self.status().browser_url:
            return url
        raise DatabaseError(f"No Neo4j is running in {self.home}. Start it first.")

    def status(self) -> Status:
        state = self._home.state()
        stopped = Status(False, self.home, self.env_file, state.version if state else None)
        if state and (working := worker.find(self._home)):
            stopped = replace(stopped, worker_pid=working.pid)
        if not state or not (process := jvm.find(self._home)):
            return stopped
        return replace(
            stopped, running=True, pid=process.pid, uri=state.uri, browser_url=state.browser_url
        )

    def start(
        self,
        dump: Path | str | None = None,
        heap: str | None = None,
        settings: Mapping[str, object] | None = None,
        plugin: bool = True,
    ) -> Status:
        """Return once the server answers queries. One that already runs only gets a missing worker.

        `dump` fills a home that has no database yet. `heap` (such as "2g"), `settings` (entries
        of neo4j.conf) and `plugin` (the procedures and their worker) hold until the server stops.
        """
        if heap is not None:
            check_heap(heap)
        dump_file = None if dump is None else Path(dump).expanduser()
        if dump_file and not dump_file.is_file():
            raise InputError(f"No dump file {dump_file}.")

        with self._home.claimed():
            state, process = self._state(), jvm.find(self._home)
            if process and self._home.state() is None:
                processes.end(process, patience=0)  # its home was deleted while it ran
                process = None
            if dump_file and (process or self._home.has_database()):
                raise ConflictError(
                    f"{self.home} already holds a database, which the dump would replace. "
                    "Choose another --home, or stop the server and delete that folder."
                )
            if process:
                self._home.save(state)
                self._wait_for(process, state)
                if plugin and self._plugin.jar.exists() and not worker.find(self._home):
                    worker.start(self._home, state)
            else:
                self._start(state, dump_file, heap, settings or {}, plugin)
            return self.status()

    def stop(self) -> bool:
        """Shut the server and its worker down, keeping the data. Returns whether either ran."""
        if not jvm.find(self._home) and not worker.find(self._home):
            return False
        with progress.step("Stopping Neo4j"), self._home.claimed():
            worker.stop(self._home)  # first, or Neo4j would wait for the calls under way
            if process := jvm.find(self._home):
                processes.end(process, _SHUTDOWN_SECONDS)
        return True

    def admin(self, *args: str | Path) -> str:
        """Run a neo4j-admin command on this home, and return what it printed.

        Most commands need the server stopped. `database import full` can precede the first start.
        """
        with self._home.claimed():
            state = self._state()
            library = jars.library(state.version)
            if not jvm.find(self._home):
                self._prepare(state, {})
            return jvm.admin(self._home, library, [str(argument) for argument in args])

    def _state(self) -> State:
        saved = self._home.state()
        if saved is None:
            if self._home.has_database():
                raise ConflictError(
                    f"{self.home} holds a database, but no record of its Neo4j version. "
                    "Restore graphad-local.json, or choose another --home."
                )
            return State(self.version, secrets.token_hex(16), *free_ports(0, 0))
        if saved.version not in VERSIONS:
            raise ConflictError(
                f"{self.home} belongs to Neo4j {saved.version}, which this graphad cannot run. "
                "Choose another --home."
            )
        if self.version != saved.version and (self._home.has_database() or jvm.find(self._home)):
            raise ConflictError(
                f"{self.home} holds a database of Neo4j {saved.version}. "
                f"Leave out --version, or choose another --home for {self.version}."
            )
        return replace(saved, version=self.version)

    def _prepare(self, state: State, settings: Mapping[str, object]) -> State:
        bolt_port, http_port = free_ports(state.bolt_port, state.http_port)
        state = replace(state, bolt_port=bolt_port, http_port=http_port)
        configuration = compose(state, settings)
        self._home.save(state)
        self._home.configure(configuration)
        return state

    def _start(
        self,
        state: State,
        dump: Path | None,
        heap: str | None,
        settings: Mapping[str, object],
        plugin: bool,
    ) -> None:
        library = jars.library(state.version)
        state = self._prepare(state, settings)
        worker.stop(self._home)  # one that outlasted a crash may be of another version
        if plugin:
            self._plugin.install()
        else:
            self._plugin.jar.unlink(missing_ok=True)
        is_first_start = not self._home.has_database()
        try:
            if dump:
                self._load(dump, library)
            self._home.set_initial_password(state.password)
            with progress.step(f"Starting Neo4j {state.version}"):
                process = jvm.launch(self._home, state.version, library, heap)
                if plugin:  # meanwhile, so that it is warm by the time that Neo4j is up
                    worker.start(self._home, state)
                self._wait_for(process, state)
                readiness.check_database(self._home, state)
        except BaseException:
            # Ctrl-C included. Nothing was committed yet, so there is no shutdown to wait for.
            if unfinished := jvm.find(self._home):
                processes.end(unfinished, patience=0)
            worker.stop(self._home)
            if is_first_start:
                self._home.remove_data()
            raise

    def _wait_for(self, process: psutil.Process, state: State) -> None:
        last_to_open = state.http_port
        readiness.wait_until_listening("Neo4j", process, last_to_open, self._home.console_log)

    def _load(self, dump: Path, library: Path) -> None:
        # Unpacked to one side, so that a crash cannot leave half a database in place.
        staging = Home(self.home / "loading")
        shutil.rmtree(staging.path, ignore_errors=True)
        try:
            staging.path.mkdir()
            staging.configure({})
            with progress.step(f"Loading {dump.name}"), dump.open("rb") as content:
                jvm.admin(staging, library, ["database", "load", DATABASE, "--from-stdin"], content)
            self._home.remove_data()
            staging.data.rename(self._home.data)
        except (DatabaseError, OSError) as error:
            raise InputError(f"Cannot load {dump} as a Neo4j dump. {error}") from error
        finally:
            shutil.rmtree(staging.path, ignore_errors=True)

"""A home's background processes: launching, finding and ending them."""

import os
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from graphad_neo4j.local.home import Home

POLL_SECONDS = 0.1


def environment(home: Home) -> dict[str, str]:
    # These variables of the caller's describe some other server, and may hold its secrets.
    foreign = ("NEO4J_", "GRAPHAD_WORKER_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return inherited | {
        "NEO4J_HOME": str(home.path),
        "NEO4J_CONF": str(home.conf),
        "LC_ALL": "C.UTF-8",  # in the plain C locale, Java cannot open a path with an accent
    }


def launch(home: Home, command: Sequence[str], log: Path) -> psutil.Process:
    """Start a process that outlives this one and its terminal."""
    with log.open("wb") as output:
        child = subprocess.Popen(
            command,
            cwd=home.path,
            env=environment(home),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    process = psutil.Process(child.pid)
    threading.Thread(target=child.wait, daemon=True).start()  # so that it leaves no zombie
    return process


def find(*endings: list[str]) -> psutil.Process | None:
    """The process whose command line ends so. A pid file could be stale, lost or copied."""
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            command = process.cmdline()
            if any(command[-len(ending) :] == ending for ending in endings):
                return process
    return None


def is_alive(process: psutil.Process) -> bool:
    try:
        # A process shows as a zombie while its last threads still hold its ports and locks.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def end(process: psutil.Process, patience: float) -> None:
    """Ask for a clean shutdown, and after `patience` seconds insist."""
    deadline = time.monotonic() + patience
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        while is_alive(process):
            if time.monotonic() >= deadline:
                process.kill()
            time.sleep(POLL_SECONDS)

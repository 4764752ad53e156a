"""Putting the plugin into a server: its jar, and the file that it shares with the worker."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values, set_key

from graphad_neo4j.errors import InputError
from graphad_neo4j.local.home import write_private
from graphad_neo4j.local.plugin_jar import OLDEST_NEO4J, plugin_jar


class PluginFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jar = folder / "graphad.jar"
        self.config = folder / "graphad.conf"

    @classmethod
    def of_server(cls, neo4j_home: Path) -> "PluginFiles":
        """Where an installed Neo4j looks for plugins. One that is too old is refused."""
        chosen = server_setting(neo4j_home, "server.directories.plugins")
        folder = neo4j_home / (chosen or "plugins")
        if not folder.is_dir():
            raise InputError(
                f"There is no folder {folder}. Name Neo4j's home, which holds plugins/ "
                "(/var/lib/neo4j for the Debian and RPM packages)."
            )
        for kernel in neo4j_home.glob("lib/neo4j-kernel-[0-9]*.jar"):
            version = re.findall(r"\d+", kernel.name.removeprefix("neo4j"))[:2]
            if list(map(int, version)) < list(map(int, OLDEST_NEO4J.split("."))):
                raise InputError(
                    f"{neo4j_home} holds Neo4j {'.'.join(version)}, and the plugin needs "
                    f"{OLDEST_NEO4J} or later."
                )
        return cls(folder)

    def port(self) -> int | None:
        port = dotenv_values(self.config).get("port") or ""
        return int(port) if re.fullmatch(r"[0-9]{1,5}", port) and int(port) < 2**16 else None

    def install(self) -> None:
        # Moved into place, since a running server still reads from the old jar.
        draft = self.jar.with_suffix(".draft")
        draft.unlink(missing_ok=True)  # root must not follow a link that Neo4j's account left
        shutil.copyfile(plugin_jar(), draft)
        draft.chmod(0o644)
        draft.replace(self.jar)

    def configure(self, port: int | None) -> None:
        """An existing file keeps its secret and whatever else was set in it."""
        # After sudo, Neo4j's account must be able to read the secret, as it could before.
        owner = (self.config if self.config.exists() else self.folder).stat()
        if not self.config.exists():
            header = "# Read by the graphad plugin at each call, and by graphad serve at its start."
            write_private(self.config, f"{header}\nsecret={secrets.token_hex(32)}\n")
        if port is not None:
            set_key(self.config, "port", str(port), quote_mode="never")
        if self.config.stat().st_uid != owner.st_uid:
            with suppress(PermissionError):
                os.chown(self.config, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def secret_is_the_servers(self) -> bool:
        return self.config.stat().st_uid == self.folder.stat().st_uid


def server_setting(neo4j_home: Path, key: str) -> str | None:
    file = neo4j_home / "conf" / "neo4j.conf"
    text = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    values = re.findall(rf"^\s*{re.escape(key)}[ \t]*=(.*)$", text, re.MULTILINE)
    return values[-1].strip() if values else None

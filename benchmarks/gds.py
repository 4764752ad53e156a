"""Neo4j's Graph Data Science library, as a peer. Needs Maven. It is GPL, and never shipped."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from zipfile import ZipFile

RELEASE = "2.13.9"
NEO4J_VERSION = "5.26"
SETTINGS = {"dbms.security.procedures.unrestricted": "gds.*"}

_GROUP = "org.neo4j.gds"
_PARTS = ("proc", "opengds-extension", "open-write-services", "open-model-catalog")


def install(home):
    """Neo4j inspects every class in plugins/, so GDS's libraries lie beside that folder."""
    plugins, libraries = home / "plugins", home / "gds-libraries"
    if libraries.exists():
        return
    dependencies = "".join(
        f"<dependency><groupId>{_GROUP}</groupId><artifactId>{part}</artifactId>"
        f"<version>{RELEASE}</version></dependency>"
        for part in _PARTS
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>graphad</groupId>"
            "<artifactId>peer</artifactId><version>1</version>"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        maven = ["mvn", "--batch-mode", "--quiet", "--strict-checksums"]
        copy = ["dependency:copy-dependencies", "-Dmdep.prependGroupId", "-DoutputDirectory=jars"]
        subprocess.run([*maven, *copy], cwd=folder, check=True, stdout=subprocess.PIPE)
        shutil.copytree(Path(folder, "jars"), libraries)
    for jar in libraries.glob(f"{_GROUP}.*"):
        shutil.move(jar, plugins)
    listed = "".join(f"  ../{libraries.name}/{jar.name}\n" for jar in libraries.iterdir())
    with ZipFile(plugins / "gds-libraries.jar", "w") as pointer:
        pointer.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\nClass-Path: \n{listed}\n")

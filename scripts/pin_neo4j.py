"""Write the list of jars, with sizes and SHA-256 sums, that makes up a Neo4j release.

    python scripts/pin_neo4j.py 2026.08.1 5.26.30

Needs Maven, whose choice of dependencies is the one that Neo4j is built and tested with.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

PINS = Path(__file__).parents[1] / "src" / "graphad_neo4j" / "local" / "pins"
BROWSER_RELEASE = "5.24.0"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphad</groupId><artifactId>pins</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{release}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{browser}</version>
    </dependency>
  </dependencies>
</project>"""
RESOLVED = re.compile(r"^\s+(\S+):(?:compile|runtime):(.+?\.jar)(?: --.*)?$", re.MULTILINE)


def resolve(release: str) -> list[tuple[str, str]]:
    """The coordinate and local file of every jar that the release needs to run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(release=release, browser=BROWSER_RELEASE))
        maven = ["mvn", "--batch-mode", "--quiet", "--strict-checksums", "dependency:list"]
        options = ["-DoutputFile=resolved.txt", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run([*maven, *options], cwd=folder, check=True)
        return sorted(RESOLVED.findall(Path(folder, "resolved.txt").read_text()))


def pin(release: str) -> None:
    lines = [f"# Neo4j {release}, written by scripts/pin_neo4j.py: coordinate, bytes, SHA-256"]
    for coordinate, file in resolve(release):
        content = Path(file).read_bytes()
        lines.append(f"{coordinate} {len(content)} {hashlib.sha256(content).hexdigest()}")
    version = release.rpartition(".")[0]
    (PINS / f"{version}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Pin the jars of Neo4j releases.")
    parser.add_argument("releases", nargs="+", help="full release numbers, such as 5.26.30")
    for name in parser.parse_args().releases:
        pin(name)

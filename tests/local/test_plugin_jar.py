"""Building the plugin's jar."""

import shutil
import subprocess
from zipfile import ZipFile

import pytest

from graphad_neo4j.errors import GraphadError
from graphad_neo4j.local import jars
from graphad_neo4j.local.plugin_jar import SOURCES, built_jar, plugin_jar

JAVA_17 = (61).to_bytes(2, "big")


def classes(jar):
    with ZipFile(jar) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}


def test_the_jar_holds_only_our_classes_for_java_17():
    found = classes(plugin_jar())
    assert all(name.startswith("graphad/") for name in found)
    assert {content[6:8] for content in found.values()} == {JAVA_17}


@pytest.mark.slow
def test_it_is_compiled_again_when_the_java_changes(tmp_path, monkeypatch):
    plugin_jar()
    shutil.copytree(jars.cache() / "plugin", tmp_path / "cache" / "plugin")
    monkeypatch.setenv("GRAPHAD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")  # and no JDK is needed
    source = tmp_path / "Zoë's sources" / "A.java"
    source.parent.mkdir()

    def build(body):
        source.write_text(f"class A {{ {body} }}", encoding="utf-8")
        return built_jar(source.parent)

    first = build('String word = "één";')
    made = first.stat().st_mtime_ns
    assert "één".encode() in classes(first)["A.class"]
    assert b"two" in classes(build('String word = "two";'))["A.class"]
    assert build('String word = "één";').stat().st_mtime_ns == made
    with pytest.raises(GraphadError, match=r"(?s)does not compile.*org\.neo4j\.kernel"):
        build("org.neo4j.kernel.internal.GraphDatabaseAPI internal;")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mvn"), reason="Maven is not installed")
def test_maven_builds_the_same_classes(tmp_path):
    """Unlike our compiler on its newer Java, Maven refuses what Java 17's library lacks."""
    project = SOURCES.parents[2]
    shutil.copytree(project / "src", tmp_path / "src")
    shutil.copy(project / "pom.xml", tmp_path)
    subprocess.run(["mvn", "--batch-mode", "--quiet", "package"], cwd=tmp_path, check=True)
    [jar] = (tmp_path / "target").glob("*.jar")

    def declared(found):  # each compiler has helper classes of its own
        return {name for name in found if not name.removesuffix(".class")[-1].isdigit()}

    assert declared(classes(jar)) == declared(classes(plugin_jar()))

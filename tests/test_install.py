"""Installed outside the checkout, the package is whole."""

import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from graphad_neo4j.local import LocalServer
from tests.local.queries import column

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def built_wheel(folder):
    """By way of the source archive, which is thereby tested too."""
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT)
    [wheel] = (folder / "dist").glob("*.whl")
    return wheel


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_demo_works(source, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python, graphad = environment / "bin" / "python", environment / "bin" / "graphad"
    pip = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check"]
    run(*pip, "install", "--no-deps", source(tmp_path))
    # The dependencies are borrowed, as they are gigabytes. The checkout stays off the path.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    found = run(python, "-c", "import graphad_neo4j as it; print(it.__file__)", cwd=tmp_path)
    assert Path(found.strip()).is_relative_to(packages)

    home = ["--home", tmp_path / "home"]
    try:
        printed = run(graphad, "demo", *home, "--accounts", "300", cwd=tmp_path)
        call = "CALL graphad.oddball.stats({nodeLabels: ['Account']}) YIELD nodeCount RETURN *"
        counted = column(LocalServer(tmp_path / "home"), call)
    finally:
        run(graphad, "local", "stop", *home)
    assert "cases to review" in printed
    assert "Its rule is" in printed
    assert "CALL graphad.explain" in printed
    assert counted[0] >= 300

"""`graphad query`, `bloom` and `browser`, as they are typed."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.template_files import templates
from tests.cli.conftest import graphad as graphad
from tests.store.helpers import cypher
from tests.workbench.perspective_schema import PERSPECTIVE


@pytest.fixture
def connected(investigation, server):
    return f"--env-file '{server.env_file}'"


def test_query_lists_shows_and_runs(graphad, investigation, connected):
    assert [it["name"] for it in json.loads(graphad("query --json").stdout)] == list(templates())
    assert graphad("query top --show").stdout.strip() == templates()["top"].text
    top = json.loads(graphad(f"query top -p limit=2 --json {connected}").stdout)
    as_csv = csv.DictReader(io.StringIO(graphad(f"query top -p limit=2 --csv {connected}").stdout))
    assert [(it["id"], it["reason"]) for it in as_csv] == [(it["id"], it["reason"]) for it in top]
    text = graphad(f"query top -p limit=2 --cypher {connected}").stdout
    assert [row["id"] for row in cypher(investigation.db, text)] == [it["id"] for it in top]
    rule = investigation.values["rule"]
    assert "instances: 2" in graphad(f"query rule -p rule={rule} {connected}").stdout
    assert "no parameter 'prefix'" in graphad(f"query top -p prefix=x {connected}", 1).stderr


def test_query_loads_no_detector(connected, server):
    code = (
        "import sys; from graphad_neo4j.cli import graphad;"
        "graphad(sys.argv[1:], standalone_mode=False);"
        "assert not {'numba', 'scipy', 'sklearn', 'duckdb'} & set(sys.modules)"
    )
    line = [sys.executable, "-c", code, "query", "top", "--env-file", server.env_file]
    assert "a00000" in subprocess.run(line, check=True, capture_output=True, text=True).stdout


def test_a_pattern_without_rows_names_those_with_some(graphad, investigation, connected):
    investigation.result.save("saved")
    for source in (connected, "--from saved"):
        done = graphad(f"query cases -p pattern=Large --json {source}")
        assert json.loads(done.stdout) == []
        assert "Did you mean large" in done.stderr
        assert "Did you mean PAID" in graphad(f"query edges -p type=PAYD {source}").stderr
        assert "None has" not in graphad(f"query cases -p pattern=large {source}").stderr


def test_bloom_merges_in_place_and_browser_writes_its_files(graphad, connected):
    graphad(f"bloom --output mine.json {connected}")
    first = Path("mine.json").read_text()
    graphad(f"bloom --merge mine.json --output mine.json {connected}")
    assert Path("mine.json").read_text() == first
    assert "Cannot read" in graphad("bloom --merge no.json --output mine.json", 1).stderr
    graphad(f"bloom --output mine.json {connected}")
    Path("mine.json").write_text(exported := json.dumps(json.loads(first) | {"sha": "abc"}))
    assert "--merge" in graphad(f"bloom --output mine.json {connected}", 1).stderr
    assert Path("mine.json").read_text() == exported
    graphad(f"browser --output here {connected}")
    assert sorted(it.suffix for it in Path("here").iterdir()) == [".csv", ".grass", ".zip"]


def test_bloom_overwrites_only_what_it_can_make_again(graphad):
    ga.OddBall().fit(ga.payment_network(300).graph()).result_.save("scores")
    kept = {
        "mine.json": json.dumps({"id": "1", "categories": [], "sha": "abc"}),
        "newer.json": json.dumps({"id": "1", "categories": [], "sha": "def"}),
        "other.json": json.dumps({"id": "2", "categories": []}),
        "edges.csv": "source,target",
    }
    for name, content in kept.items():
        Path(name).write_text(content)
    for merge in ("", "--merge mine.json", "--merge mine.json"):
        graphad(f"bloom --from scores {merge}")
        for name in list(kept)[1:]:
            assert "be lost" in graphad(f"bloom --from scores {merge} --output {name}", 1).stderr
    assert {name: Path(name).read_text() for name in kept} == kept


def test_a_result_from_files_needs_no_database(graphad):
    edges = pd.DataFrame({"source": ["=1+1", "b", "c", "c"], "target": ["b", "c", "=1+1", "d"]})
    ga.OddBall().fit(ga.Graph.from_pandas(edges)).result_.save("scores")
    assert '"\'=1+1"' in graphad("query top --csv --from scores").stdout
    assert "needs a database" in graphad("query runs --from scores", 1).stderr
    graphad("bloom --from scores --prefix risk")
    written = json.loads(Path("graphad-perspective.json").read_text())
    jsonschema.validate(written, PERSPECTIVE)
    assert written["categories"][0]["styleRules"][0]["basedOn"] == "riskOddballScore_number"
    assert "risk: Explain" not in [each["name"] for each in written["sceneActions"]]

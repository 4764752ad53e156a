"""The command line without a database."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import graphad_neo4j as ga
from graphad_neo4j.cli import COMMANDS
from graphad_neo4j.methods import METHODS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(graphad, command):
    assert f"Usage: graphad {command}" in graphad(f"{command} --help").stdout


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from graphad_neo4j.cli import graphad;"
        "graphad(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pandas', 'numba', 'torch', 'neo4j'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_run_equals_the_python_api(graphad, files, network):
    printed = graphad(f"run {files} --weight amount --feature age --output out --format csv").stdout
    expected = ga.analyze(network.graph(features=["age"]))
    stored = pd.read_parquet("out/nodes.parquet").set_index("id")
    assert stored["score"].tolist() == pytest.approx(expected.nodes["score"].tolist())
    assert stored["rule_id"].tolist() == expected.nodes["rule_id"].tolist()
    assert len(pd.read_csv("out/nodes.csv")) == len(stored)

    lead = expected.cases["lead"].iloc[0]
    assert lead in printed
    assert graphad(f"explain {lead} --from out").stdout.strip() == str(expected.explain(lead))
    assert json.loads(graphad(f"explain {lead} --from out --json").stdout)["values"]["flagged"]
    top = json.loads(graphad("query top -p limit=3 --from out --json").stdout)
    assert [row["id"] for row in top] == expected.top(3)["id"].tolist()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_runs_alone_and_from_its_saved_model(graphad, files, method):
    run = f"run {files} --weight amount --json --top 3"
    run += " --truth is_fraud" * (method == "classifier")
    rows = json.loads(graphad(f"{run} --method {method} --seed 1 --save-model saved").stdout)
    assert 1 <= len(rows) <= 3
    assert all({"reason", "sentence"} & row.keys() for row in rows)
    assert isinstance(json.loads(graphad(f"{run} --model saved").stdout), list)


def test_a_toml_file_holds_a_job_and_the_command_line_wins(graphad, files, tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "nightly.toml").write_text(
        'edges = "../edges.csv"\nweight = "amount"\nmethods = ["oddball", "done"]\n'
        'output = "out"\nseed = 1\n[done]\nepochs = 2\n'
    )
    graphad("run --config jobs/nightly.toml --seed 7")
    done = ga.Result.load("jobs/out").parameters["methods"]["done"]
    assert (done["epochs"], done["seed"]) == (2, 7)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --edges absent.csv", "absent.csv"),
        ("run --edges edges.csv --weight amuont", "Did you mean amount?"),
        ("run --edges edges.csv --method odball", "Did you mean oddball?"),
        ("run --edges edges.csv --epochs few", "'epochs' should be a valid integer"),
        ("run --edges edges.csv --write", "graphad import"),
        ("run --edges edges.csv --label Account", "Use --label-column"),
        ("run --nodes nodes.csv", "only applies together with --edges"),
        ("run --edges edges.csv --save-model absent/model", "there is no folder absent"),
        ("run --edges edges.csv --model nodes.csv", "not a model"),
        ("run --config nodes.csv", "not valid TOML"),
        ("run", "No database to connect to"),
        ("explain a --from .", "not a folder that graphad run --output wrote"),
    ],
)
def test_a_mistake_gets_one_line(graphad, files, line, message):
    last = graphad(line, status=1).stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    assert message in last


def test_ids_cannot_act_on_the_terminal(graphad, tmp_path):
    hub = "[red]\x1b[2Jhub"
    pd.DataFrame({"source": hub, "target": [f"n{i}" for i in range(30)]}).to_parquet("e.parquet")
    printed = graphad("run --edges e.parquet --method oddball --top 40").output
    assert "[red]\\x1b[2Jhub" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize("methods", ["--method changes", "--method changes --method edges"])
def test_a_scheduled_run_adds_its_window_to_the_history(graphad, files, methods):
    run = f"run {files} --weight amount"
    graphad(f"{run} {methods} --until 2025-03-01 --save-model whole")
    graphad(f"{run} {methods} --until 2025-02-01 --save-model grown")
    graphad(f"{run} --since 2025-02-01 --until 2025-03-01 --model grown --save-model grown")
    for model in ("whole", "grown"):
        graphad(f"{run} --since 2025-03-01 --model {model} --output by-{model}")
    whole, grown = (ga.Result.load(f"by-{it}").nodes["changes_score"] for it in ("whole", "grown"))
    assert whole.max() > 0
    pd.testing.assert_series_equal(grown, whole)

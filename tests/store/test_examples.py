"""Neo4j's example databases, tried as a new user would: `inspect`, then the command it prints."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.store.examples import load_pole
from tests.store.helpers import cypher

pytestmark = pytest.mark.slow


def graphad(*arguments):
    command = [Path(sys.executable).with_name("graphad"), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def first_try(server, folder):
    """What `inspect` found, and the nodes as its command scores them, the highest first."""
    found = json.loads(graphad("inspect", "--json", "--env-file", server.env_file))
    graphad(*shlex.split(found["command"])[1:], "--output", folder)
    nodes = pd.read_parquet(folder / "nodes.parquet").set_index("id")
    assert nodes["score"].between(0, 1).all()
    assert nodes["flagged"].mean() < 0.01
    return found, nodes.sort_values("score", ascending=False)


def test_northwind(public_data, start_server, server_version, tmp_path):
    dump = public_data / "neo4j" / "northwind" / "northwind-50.dump"
    found, nodes = first_try(start_server(server_version, dump=dump), tmp_path)
    assert found["projection"]["weight"] == "quantity"
    assert len(nodes) == 1035
    # It has 25 lines, and no other order more than six.
    assert "Order:11077" in nodes.index[:5]


def test_pole(public_data, server, db, tmp_path):
    summary = load_pole(db, public_data)
    assert (summary.nodes, summary.relationships) == (61_521, 105_840)
    found, nodes = first_try(server, tmp_path)
    assert [each["label"] for each in found["transfers"]] == ["PhoneCall"]
    # People are the only part with a social structure; the rest are look-up tables and crimes.
    people = {row["id"] for row in cypher(db, "MATCH (it:Person) RETURN it.id AS id")}
    assert nodes.index[:20].isin(people).mean() > 0.5

    calls = db.read(transfer="PhoneCall", weight="call_duration", time="call_date")
    assert calls.relationship_count == 534
    assert set(pd.DatetimeIndex(calls.time).strftime("%Y-%m")) == {"2017-08"}

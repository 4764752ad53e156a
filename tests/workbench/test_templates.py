"""Every template in one investigation, checked against its twin and against the town's design."""

import networkx as nx
import pandas as pd
import pytest

from graphad_neo4j.errors import InputError
from graphad_neo4j.result_queries import NEEDING_A_DATABASE, query_result
from graphad_neo4j.template_files import templates
from tests.store.helpers import cypher
from tests.workbench.helpers import accounts, names_in, required, rows

READING = [name for name, it in templates().items() if not it.writes]
NARROWED = [
    ("top", {"label": "Account", "limit": 3}),
    ("egonet", {"id": "a00002", "limit": 2}),
    ("parent", {"id": "a00000", "levels": 0}),
    ("rules", {"by": "rarity", "limit": 3}),
    *(("cases", {"state": state}) for state in ("open", "judged", "confirmed")),
    ("cases", {"member": "a00007"}),
]


@pytest.mark.parametrize(("name", "given"), [*((name, {}) for name in READING), *NARROWED])
def test_the_database_answers_as_the_twin_does(investigation, name, given):
    given = required(investigation, templates()[name]) | given
    answer = investigation.db.query(name, **given)
    assert len(answer) > 0
    assert templates()[name].drawn == next(iter({"node", "paths"} & set(answer)), None)
    if name in NEEDING_A_DATABASE:
        with pytest.raises(InputError, match="needs a database"):
            query_result(investigation.result, name, given)
    else:
        assert rows(answer) == rows(query_result(investigation.result, name, given))


@pytest.mark.slow
@pytest.mark.parametrize("name", READING)
def test_the_files_run_as_they_stand(investigation, name):
    chosen = templates()[name]
    given = required(investigation, chosen)
    found = cypher(investigation.db, chosen.text, **chosen.arguments(given))
    filled = investigation.db.query(name, **given)
    assert list(found[0]) == list(filled.columns)
    # As it stands, a file knows nothing of the projection, so the owner is a neighbour too.
    owner = {"Owner 0"} if name == "egonet" else set()
    assert names_in(found) == names_in(filled.to_dict("records")) | owner
    assert len(found) == len(filled) + 3 * len(owner)


def test_egonets_and_paths_are_those_of_networkx(investigation):
    db, network = investigation.db, investigation.result.graph.to_networkx()
    for ego in ("a00002", "a00003"):
        expected = nx.ego_graph(network, ego, undirected=True).edges()
        edges = db.query("egonet", id=ego)
        assert sorted(zip(edges["source"], edges["target"], strict=True)) == sorted(expected)
    distance = dict(nx.all_pairs_shortest_path_length(network.to_undirected()))
    flagged = sorted(accounts(0, 1, 6, 7))
    for most in (4, 6):
        paths = db.query("paths", steps=most)
        assert {(it.source, it.target, it.steps) for it in paths.itertuples()} == {
            (a, b, distance[a][b])
            for a in flagged
            for b in flagged
            if a < b
            if distance[a][b] <= most
        }
        assert (paths["through"].map(len) == paths["steps"] - 1).all()


def test_zooming_out_and_in_again_meets_the_same_subgraph(investigation):
    db = investigation.db
    inner, outer = (db.query(name, id="a00000") for name in ("explain", "parent"))
    assert names_in(list(inner["paths"])) < names_in(list(outer["paths"]))
    assert rows(outer) == rows(db.query("subgraph", subgraph=outer["subgraph_id"][0]))
    parts = db.query("children", subgraph=outer["subgraph_id"][0]).set_index("subgraph_id")
    assert set(parts.at[inner["subgraph_id"][0], "members"]) == names_in(list(inner["paths"]))
    assert db.query("parent", id="a00000", levels=99).empty


def test_a_confirmed_case_makes_a_lead_of_its_look_alike(investigation):
    db = investigation.db
    assert set(db.query("leads")["members"][0]) == accounts(6, 7)
    assert db.query("cases", state="new")["case_id"].tolist() == [investigation.unjudged]
    [judged] = db.query("cases", state="judged").itertuples()
    assert (judged.case_id, judged.verdict_by) == (investigation.confirmed, "Ann")
    assert isinstance(judged.verdict_at, pd.Timestamp)
    why = db.query("why", id="a00000")
    assert why["method"].tolist() == ["combined", "edges", "edges"]
    assert (why["reason"][0], why["verdict"][1]) == ("9,000 is a lot.", "confirmed")


def test_a_verdict_by_nobody_is_refused(investigation):
    with pytest.raises(InputError, match="needs a parameter: -p by="):
        investigation.db.query("verdict", id=investigation.unjudged, verdict="dismissed", by=" ")


def test_counts_add_up(investigation):
    spread = investigation.db.query("distribution")
    assert (len(spread), spread["nodes"].sum(), spread["flagged"].sum()) == (10, 40, 4)
    [run] = investigation.db.query("runs").itertuples()
    assert (run.method, run.status, run.nodes) == ("analyze", "complete", 40)


def test_the_run_record_carries_templates_that_need_one_map(investigation):
    db = investigation.db
    [[run]] = map(dict.values, cypher(db, "MATCH (run:GraphadRun) RETURN run"))
    texts = dict(zip(run["templateNames"], run["templateTexts"], strict=True))
    assert list(texts) == READING
    assert "explain.id" in run["templateRequired"]
    assert "top.limit" in set(run["templateParameters"]) - set(run["templateRequired"])
    lookups = dict(zip(run["templateParameters"], run["templateLookups"], strict=True))
    for name in (
        "explain.id",
        "case.id",
        "rule.rule",
        "children.subgraph",
        "top.label",
        "top_by.method",
    ):
        chosen, parameter = name.split(".")
        known = investigation.values[templates()[chosen].parameters[parameter].subject]
        assert cypher(db, lookups[name], value=known), name
        assert not cypher(db, lookups[name], value="typo"), name
    top = cypher(db, texts["top"], parameters={})
    assert [row["id"] for row in top] == db.query("top")["id"].tolist()
    assert len(cypher(db, texts["top"], parameters={"limit": 2})) == 2
    for name in (top[0]["id"], top[0]["node"].element_id):
        similar = cypher(db, texts["similar"], parameters={"id": name, "limit": None})
        assert set(similar[0]["members"]) == accounts(6, 7)


MISTAKES = [
    ("topp", {}, "Did you mean top"),
    ("top", {"limt": 3}, "Did you mean limit"),
    ("top", {"limit": "-1"}, "whole number"),
    ("top", {"label": "Acount"}, "Did you mean Account"),
    ("top_by", {"method": "edge"}, "Did you mean edges"),
    ("cases", {"state": "old"}, "must be current, open, new"),
    ("cases", {"member": "nobody"}, "No node with id 'nobody'"),
    ("cases", {"method": "edge"}, "Did you mean edges"),
    ("explain", {}, "needs a parameter"),
    ("explain", {"id": "nobody"}, "No node with id 'nobody'. Ids look like a000"),
    ("case", {"id": "c-0"}, "No case 'c-0'"),
    ("instances", {"rule": "r1-0"}, "No rule 'r1-0'"),
    ("children", {"subgraph": ""}, "No subgraph ''"),
]


@pytest.mark.parametrize(("name", "given", "message"), MISTAKES)
def test_mistakes_are_named(investigation, name, given, message):
    with pytest.raises(InputError, match=message):
        investigation.db.query(name, **given)
    with pytest.raises(InputError, match=message):
        query_result(investigation.result, name, given)

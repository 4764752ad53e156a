"""The perspective: its format, what each phrase and action finds, and merging."""

import json
import re
from copy import deepcopy

import jsonschema
import pytest

from graphad_neo4j.errors import InputError
from graphad_neo4j.store.workbench import workbench_of_database, workbench_of_result
from graphad_neo4j.template_files import templates
from graphad_neo4j.views.bloom import perspective
from graphad_neo4j.views.bloom_merge import merged, read_perspective
from tests.store.helpers import cypher
from tests.workbench.helpers import accounts, names_in
from tests.workbench.perspective_schema import PERSPECTIVE


@pytest.fixture(scope="module")
def bench(investigation):
    return workbench_of_database(investigation.db.connection, "graphad")


@pytest.fixture
def reopened(investigation):
    """Takes back whatever verdict a test gives to the open case, and any pattern."""
    yield
    cypher(investigation.db, "MATCH (it) REMOVE it.graphadOddballPattern, it.graphadOddballScore")
    cypher(
        investigation.db,
        "MATCH (it:GraphadCase {caseId: $id}) REMOVE it.verdict, it.verdictBy",
        id=investigation.unjudged,
    )


def by_name(entries, name="name"):
    return {each[name]: each for each in entries}


def test_it_has_the_documented_format_and_the_users_schema(investigation, bench):
    for each in (workbench_of_result(investigation.result, "graphad"), bench):
        written = json.loads(json.dumps(perspective(each)))
        jsonschema.validate(written, PERSPECTIVE)
        for listing in ("categories", "templates", "sceneActions"):
            assert len(by_name(written[listing], "id")) == len(written[listing])
        for phrase in written["templates"]:
            named = {each["name"] for each in phrase["params"]}
            assert named == {*re.findall(r"\$\w+", phrase["cypher"])}
            assert named == {*re.findall(r"\$\w+", phrase["text"])}
    categories = by_name(written["categories"])
    assert list(categories)[:2] == ["Account", "Person"]
    assert categories["Account"]["captionKeys"] == ["name"]
    assert by_name(categories["Account"]["properties"])["age"]["dataType"] == "bigint"
    rules = [(it["basedOn"], it["conditionValue"]) for it in categories["Account"]["styleRules"]]
    assert rules[:2] == [("graphadFlagged_boolean", "true"), ("graphadScore_number", "0.75")]
    assert categories["Person"]["styleRules"] == []
    owns = {"source": "Person", "relationshipType": "OWNS", "target": "Account"}
    assert owns in written["metadata"]["pathSegments"]


@pytest.mark.slow
def test_every_search_phrase_draws_what_its_template_finds(investigation, bench, reopened):
    db, phrases = investigation.db, by_name(perspective(bench)["templates"], "text")
    cypher(db, "MATCH (it:Account {number: 9}) SET it.graphadOddballPattern = 'large'")
    cypher(db, "MATCH (it:Account {number: 9}) SET it.graphadOddballScore = 2.5")
    values = investigation.values | {"verdict": "dismissed", "by": "Bo", "note": "Known"}
    declared = [(it, each) for it in templates().values() if it.drawn for each in it.phrases]
    assert {each.words for _, each in declared} == set(phrases)
    for chosen, each in sorted(declared, key=lambda pair: pair[0].writes):
        phrase = phrases[each.words]
        asked = [chosen.parameters[it["name"][1:]] for it in phrase["params"]]
        given = {it.name: values[it.subject] for it in asked}
        found = names_in(cypher(db, phrase["cypher"], **given))
        assert found, each.words
        assert found == names_in(db.query(chosen.name, **given | each.fixed).to_dict("records"))
        for parameter, it in zip(asked, phrase["params"], strict=True):
            if it["cypher"] and parameter.subject != "subgraph":
                assert {"value": given[parameter.name]} in cypher(db, it["cypher"]), each.words
            elif it["cypher"]:
                assert cypher(db, it["cypher"])[0]["value"].startswith(given[parameter.name])


@pytest.mark.slow
def test_every_scene_action_draws_the_right_nodes(investigation, bench, reopened):
    db, actions = investigation.db, by_name(perspective(bench)["sceneActions"])
    confirmed, unjudged = investigation.confirmed, investigation.unjudged
    tried = set()

    def act(name, *selected):
        tried.add(name)
        found = cypher(
            db,
            "MATCH (it) WHERE coalesce(it.iban, it.caseId, it.ruleId, it.name) IN $ids "
            "RETURN collect(elementId(it)) AS nodes",
            ids=selected,
        )
        return names_in(cypher(db, actions[name]["cypher"], **found[0]))

    def verdicts():
        judged = db.query("cases", state="judged")
        return {it.case_id: (it.verdict, it.verdict_by) for it in judged.itertuples()}

    assert act("Explain", "a00000", "a00007", "Owner 0") == accounts(0, 1, 6, 7)
    assert act("Show look-alikes", "a00000") == accounts(6, 7)
    assert act("Zoom out", "a00000") == names_in(list(db.query("parent", id="a00000")["paths"]))
    assert act("Show egonet", "a00003") == accounts(2, 3, 4)
    assert act("Show its cases", "a00001") == {"a00001", confirmed}
    assert act("Show evidence", confirmed, "a00006") == accounts(0, 1, 6, 7)
    for selected in (investigation.values["rule"], "a00001"):
        assert act("Show instances", selected) == accounts(0, 1, 6, 7)
    # A node stands only for the open cases that it leads, so Ann's verdict stays.
    assert act("Mark as reviewed: dismissed", "a00000", "a00006") == {unjudged}
    assert verdicts() == {confirmed: ("confirmed", "Ann"), unjudged: ("dismissed", "neo4j")}
    assert act("Mark as reviewed: confirmed", unjudged) == {unjudged}
    assert verdicts()[unjudged] == ("confirmed", "neo4j")
    assert tried == set(actions)
    assert [it["isUpdateQuery"] for it in actions.values()] == ["Mark" in it for it in actions]


def analysts_export(bench):
    export = perspective(bench) | {"name": "Mine", "sha": "abc", "fromALaterBloom": [1]}
    account = export["categories"][0] | {"id": 7, "name": "Konto", "color": "#000000"}
    account |= {"styleRules": [{**account["styleRules"][0], "id": "rule:1785967986944"}]}
    account["properties"] = [{"name": "graphadScore", "exclude": True, "dataType": "number"}]
    phrase = by_name(export["templates"], "text")["Top anomalies"]
    return export | {
        "categories": [account],
        "labels": {},
        "relationshipTypes": [export["relationshipTypes"][1] | {"size": 4, "styleRules": []}],
        "templates": [phrase | {"id": "tmpl:1785968038952", "cypher": "MATCH (n) RETURN n"}],
        "sceneActions": [],
    }


def is_kept(old, new):
    """Everything in `old` is in `new`, in the same place."""
    if isinstance(old, dict):
        return all(key in new and is_kept(old[key], new[key]) for key in old)
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(is_kept, old, new))
    return old == new


def test_a_merge_keeps_what_was_there_and_can_be_repeated(bench):
    export = analysts_export(bench)
    before, once = deepcopy(export), merged(export, bench)
    assert export == before
    assert is_kept({key: export[key] for key in export.keys() - {"sha", "lastEditedAt"}}, once)
    assert merged(once, bench) == once
    jsonschema.validate({key: once[key] for key in once.keys() - {"fromALaterBloom"}}, PERSPECTIVE)
    assert [each["id"] for each in once["categories"]] == [7, 8, 9, 10, 11]
    assert len(once["categories"][0]["styleRules"]) == 5
    assert by_name(once["sceneActions"])["Explain"]["categories"] == [7]
    assert {"Top anomalies", "graphad: Top anomalies"} < set(by_name(once["templates"], "text"))

    outdated = deepcopy(once)
    outdated["sceneActions"][0] |= {"name": "Renamed", "cypher": "RETURN 1"}
    renewed = merged(outdated, bench)["sceneActions"]
    assert renewed == [once["sceneActions"][0] | {"name": "Renamed"}, *once["sceneActions"][1:]]


def test_two_prefixes_share_a_perspective(investigation, bench):
    risk = workbench_of_result(investigation.result, "risk")
    phrases = by_name(merged(perspective(bench), risk)["templates"], "text")
    assert "graphadScore" in phrases["Top anomalies"]["cypher"]
    assert "riskScore" in phrases["risk: Top anomalies"]["cypher"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b"\xff\x00\x80", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "no JSON object"),
        (b'{"name": "x"}', "categories: field required"),
        (b'{"categories": [{"id": "1", "labels": []}]}', "categories.0.id"),
    ],
    ids=range(6),
)
def test_other_files_are_refused(tmp_path, content, cause):
    (file := tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_perspective(file)

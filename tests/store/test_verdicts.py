"""The loop of review on a real server: verdicts, and what later runs make of them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner

import graphad_neo4j as ga
from graphad_neo4j.cli import verdict as verdict_command
from graphad_neo4j.errors import DatabaseError, InputError
from graphad_neo4j.template_files import template
from tests.store.helpers import cypher
from tests.store.writing import ACCOUNTS, Large, records, stored

pytestmark = pytest.mark.usefixtures("original")

KEYLESS = {name: value for name, value in ACCOUNTS.items() if name != "key"}
PAY_AGAIN = """
MATCH (a:Account {number: 6}), (b:Account {number: 7})
CREATE (a)-[:PAID {amount: 5000, at: datetime('2024-02-01T12:00Z')}]->(b)
"""


def analysed(db, projection=ACCOUNTS, **changes):
    return ga.Analysis(methods=[Large()]).fit(db.read(**projection | changes)).result_


def night(db, projection=ACCOUNTS, prefix="graphad", **changes):
    result = analysed(db, projection, prefix=prefix, **changes)
    db.write(result, indexes=False, prefix=prefix)
    return result


def stored_case(db, case_id):
    [case] = [each for each in records(db, "GraphadCase") if each["caseId"] == case_id]
    return case


def labels(graph):
    truth = np.full(graph.node_count, np.nan) if graph.truth is None else graph.truth
    known = ~np.isnan(truth)
    return dict(zip(graph.ids[known], truth[known], strict=True))


def test_a_changed_verdict_loses_nothing(db):
    case_id = night(db).cases.index[0]
    cypher(db, "MATCH (it:GraphadCase {caseId: $id}) SET it.verdict = 'unsure'", id=case_id)
    given = {"id": case_id, "verdict": "dismissed", "by": "first", "note": "it's a 'loan'\n"}
    cypher(db, template("verdict").text, **given)
    dismissed_at = stored_case(db, case_id)["verdictAt"]
    for _ in range(2):  # as when a lost answer makes the driver send it again
        answer = db.verdict(case_id, "confirmed", by="second", note="A mule")

    case = stored_case(db, case_id)
    assert (case["verdict"], case["verdictBy"], case["verdictNote"]) == (
        *("confirmed", "second", "A mule"),
    )
    assert case["pastVerdicts"] == answer.earlier == ["unsure", "dismissed"]
    assert case["pastVerdictBy"] == ["", "first"]
    assert case["pastVerdictNotes"] == ["", given["note"]]
    [row] = cypher(db, "RETURN datetime($text) AS at", text=case["pastVerdictAt"][1])
    assert row["at"] == dismissed_at <= case["verdictAt"]


def test_verdicts_at_the_same_moment_are_all_kept(db):
    case_id = night(db).cases.index[0]
    names = [f"analyst {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: db.verdict(case_id, "dismissed", by=name), names))
    case = stored_case(db, case_id)
    assert sorted([*case["pastVerdictBy"], case["verdictBy"]]) == names


def test_a_bad_verdict_is_refused_and_changes_nothing(db):
    case_id = night(db).cases.index[0]
    before = records(db, "GraphadCase")
    for arguments, options, message in [
        ((case_id, "fraud"), {}, "confirmed, dismissed or reopened"),
        (("c-nothing", "dismissed"), {}, "No case 'c-nothing'"),
        ((case_id, "dismissed"), {"prefix": "other"}, "No case"),
        ((case_id, "dismissed"), {"by": " "}, "who gave it"),
    ]:
        with pytest.raises(InputError, match=message):
            db.verdict(*arguments, **options)
    assert cypher(db, template("verdict").text, id=case_id, verdict="no", by="me", note="") == []
    assert records(db, "GraphadCase") == before


def test_the_command_records_a_verdict_even_after_clear(db, server):
    case_id = night(db).cases.index[0]
    db.verdict(case_id, "dismissed")
    db.clear()
    options = ["--by", "me", "--note", "Why", "--env-file", str(server.env_file)]
    done = CliRunner().invoke(verdict_command.command, [case_id, "confirmed", *options])
    assert f"Case {case_id} (large at a00000) is confirmed by me." in done.output
    assert stored_case(db, case_id)["verdictNote"] == "Why"


@pytest.mark.parametrize("projection", [ACCOUNTS, KEYLESS], ids=["keyed", "keyless"])
def test_a_dismissed_case_stays_away_until_it_happens_again(db, projection):
    first = night(db, projection)
    kept, dismissed = first.cases.index
    members = first.cases.at[dismissed, "members"]
    assert first.nodes.loc[members, "flagged"].all()
    db.verdict(dismissed, "dismissed")
    judged = stored_case(db, dismissed)

    second = night(db, projection)
    assert (list(second.cases.index), list(second.dismissed.index)) == ([kept], [dismissed])
    assert second.nodes["flagged"].sum() == second.nodes["reason"].count() == 2
    assert second.edges["flagged"].sum() == 1
    assert not set(members) & set(db.query("top", limit=5)["id"])
    assert db.query("cases")["case_id"].tolist() == [kept]
    assert labels(second.graph) == dict.fromkeys(members, 0)
    assert stored_case(db, dismissed)["lastSeen"] > judged["lastSeen"]

    cypher(db, PAY_AGAIN)
    for since in (None, None, "2024-01-15"):
        later = night(db, projection, since=since)
        [again] = later.cases[later.cases["previous_id"] == dismissed].itertuples()
        assert again.Index != dismissed
        assert again.reason.count(f"Since case {dismissed} was dismissed, it has 1 new") == 1
        assert later.nodes.loc[members, "flagged"].all()
        assert stored_case(db, again.Index)["previousId"] == dismissed
    assert len(records(db, "GraphadCase")) == 2
    assert labels(later.graph) == {}
    assert stored_case(db, dismissed) | {"lastSeen": None} == judged | {"lastSeen": None}


def test_a_reopened_case_is_shown_again(db):
    first = night(db)
    for verdict in ("dismissed", "reopened"):
        db.verdict(first.cases.index[1], verdict)
        last = night(db)
    assert last.cases.equals(first.cases)
    assert len(db.query("cases", state="open")) == 2
    assert last.nodes.equals(first.nodes)
    assert last.graph.truth is None


def test_a_second_run_without_verdicts_gives_the_same(db):
    first, second = night(db), night(db)
    assert second.graph.truth is None
    assert second.notes == first.notes
    assert second.nodes.equals(first.nodes)
    assert second.cases.equals(first.cases)


def test_a_confirmed_case_is_a_label_and_raises_its_look_alike(db):
    first = night(db)
    confirmed, other = first.cases.index
    db.verdict(confirmed, "confirmed")
    second = night(db)
    assert second.cases["verdict"].dropna().to_dict() == {confirmed: "confirmed"}
    assert second.cases.at[other, "score"] > first.cases.at[other, "score"]
    assert confirmed in stored(db)["a00006"]["graphadReason"]
    assert stored_case(db, other)["resemblesId"] == confirmed
    assert labels(second.graph) == {"a00000": 1, "a00001": 1}

    cypher(db, "MATCH (it:Account) WHERE it.number IN [1, 9] SET it.fraud = it.number = 9")
    graph = db.read(**ACCOUNTS, truth="fraud")
    assert labels(graph) == {"a00000": 1, "a00001": 0, "a00009": 1}
    assert graph.ids[graph.by_verdict].tolist() == ["a00000"]


def test_a_folder_that_is_written_later_respects_what_was_judged_meanwhile(db, tmp_path):
    kept, dismissed = night(db).cases.index
    cypher(db, "MATCH ()-[it:PAID {amount: 5000}]->() SET it.amount = 5100")
    analysed(db).save(tmp_path / "waiting")
    db.verdict(dismissed, "dismissed")
    summary = db.write(ga.Result.load(tmp_path / "waiting"), indexes=False)
    assert summary.cases == 1
    assert "Left out 1 case dismissed" in summary.notes[0]
    assert stored(db)["a00006"]["graphadFlagged"] is False
    assert stored_case(db, dismissed)["evidenceWeights"] == ["5000.0"]

    analysed(db).save(tmp_path / "waiting")
    loaded = ga.Result.load(tmp_path / "waiting")
    assert (list(loaded.cases.index), list(loaded.dismissed.index)) == ([kept], [dismissed])
    assert db.write(loaded, indexes=False).notes == []


def test_verdicts_belong_to_their_prefix(db):
    cases = night(db, prefix="risk").cases
    db.verdict(cases.index[0], "confirmed", prefix="risk")
    db.verdict(cases.index[1], "dismissed", prefix="risk")
    assert len(night(db).cases) == 2
    assert db.write(analysed(db), prefix="risk", indexes=False).cases == 1
    db.write(night(db, prefix="risk"), prefix="copy", indexes=False)
    assert db.query("cases", prefix="copy")["verdict"].isna().tolist() == [True]


def test_a_single_method_heeds_a_verdict_on_an_analysis(db):
    kept, dismissed = night(db).cases.index
    db.verdict(dismissed, "dismissed")
    alone = Large().fit(db.read(**ACCOUNTS)).result_
    assert list(alone.cases.index) == [kept]
    assert alone.edges["weight"][alone.edges["flagged"]].tolist() == [9000]
    assert set(alone.top(2)["id"]) == {"a00000", "a00001"}


@pytest.mark.parametrize(
    ("before", "after"),
    [(KEYLESS, ACCOUNTS), (ACCOUNTS, ACCOUNTS | {"key": "number"}), (ACCOUNTS, KEYLESS)],
)
def test_a_verdict_outlasts_a_change_of_key(db, before, after):
    kept, dismissed = night(db, before).cases.index
    db.verdict(dismissed, "dismissed")
    assert list(night(db, after).cases.index) == [kept]


def test_without_a_key_a_verdict_follows_the_nodes_and_not_their_ids(db):
    kept, dismissed = night(db, KEYLESS).cases.index
    db.verdict(dismissed, "dismissed")
    cypher(db, "MATCH (it:Account) SET it.iban = it.iban + 'x', it.number = it.number + 100")
    assert list(analysed(db, KEYLESS).cases.index) == [kept]

    # To graphad this is what it looks like when other accounts get the ids of deleted ones.
    cypher(db, "MATCH ()-[it:PAID]->() SET it.at = it.at + duration('P1Y')")
    later = analysed(db, KEYLESS)
    assert later.graph.truth is None
    assert len(later.cases) == 2
    assert dismissed not in later.cases.index


def test_a_verdict_never_lands_on_another_label_with_the_same_key(db):
    numbered = ACCOUNTS | {"key": "number"}
    db.verdict(night(db, numbered).cases.index[0], "confirmed")
    cypher(db, "CREATE (:Shop {number: 0})-[:SUPPLIES]->(:Shop {number: 1})")
    assert db.read(labels="Shop", key="number").truth is None
    both = db.read(labels=["Shop", "Account"], key="number")
    assert labels(both) == {"Account:0": 1, "Account:1": 1}


def test_an_unknown_verdict_is_named_and_a_newer_format_refused(db):
    night(db)
    cypher(db, "MATCH (it:GraphadCase {lead: 'a00006'}) SET it.verdict = 'fine'")
    result = analysed(db)
    assert len(result.cases) == 2
    assert any("'fine' is neither confirmed nor dismissed" in note for note in result.notes)
    cypher(db, "MATCH (it:GraphadCase) SET it.format = 99")
    with pytest.raises(DatabaseError, match="newer graphad"):
        db.read(**ACCOUNTS)

"""Lasting ids, dismissals and look-alikes, on cases that are made by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.case_review import reviewed, with_cases
from graphad_neo4j.cases import MOST_EVIDENCE, Case
from graphad_neo4j.result import Result, Suspect

NODES = 100
LINE = 3  # the surprise at which one of 100 nodes is flagged


def ring(members, day=0, amount=1000.0):
    """Payments as source, target, amount and time."""
    members = list(members)
    return [(a, b, amount, day) for a, b in zip(members, np.roll(members, -1), strict=True)]


def star(spokes, day=0, amount=10.0):
    return [(0, spoke, amount, day) for spoke in spokes]


def run(findings, stored=None, *, near=(), lasting=False, surprise=0.0, others=(), **options):
    """Each finding is a list of payments, and scores 0.8; a near miss scores 0.45."""
    parts = [*findings, *near]
    edges = pd.DataFrame(
        [*(edge for part in parts for edge in part), *others],
        columns=["source", "target", "amount", "time"],
    )
    options = {"weight": "amount", "time": "time"} | options
    graph = ga.Graph.from_pandas(edges, pd.DataFrame({"id": range(NODES)}), **options)
    score, cases, start = np.full(NODES, 0.1), [], 0
    for index, part in enumerate(parts):
        members = pd.unique(np.array([end for edge in part for end in edge[:2]]))
        suspect = Suspect(members, start + np.arange(len(part)), 0.0, "ring", f"Finding {index}.")
        cases.append(Case(suspect, 0.8 if index < len(findings) else 0.45, "any", lasting=lasting))
        scored = members[: 1 if lasting else None]
        score[scored] = np.maximum(score[scored], cases[-1].score)
        start += len(part)
    columns = {
        "score": score,
        "flagged": score > 0.5,
        "reason": pd.array(np.where(score > 0.5, "Odd.", None), dtype="str"),
        "oddball_surprise": surprise * (np.arange(NODES) == 0),
    }
    result = Result(replace(graph, stored_cases=stored), pd.DataFrame(columns, graph.ids))
    return with_cases(result, cases[: len(findings)], cases[len(findings) :])


def judged(result, *verdicts):
    return result.cases.assign(verdict=verdicts)


@pytest.mark.parametrize(
    "later",
    [
        ring(range(6)),
        ring(range(1, 5)),
        ring(range(5), day=40),
        ring(range(5)) + star(range(5, 20)),
    ],
    ids=["gains", "loses", "moves", "outgrows"],
)
def test_an_open_case_keeps_its_id(later):
    first = run([ring(range(5)), ring(range(30, 35))])
    assert list(run([later], first.cases).cases.index) == [first.cases.index[0]]


def test_a_ring_keeps_its_id_while_all_its_members_turn_over():
    stored = run([ring(range(4))]).cases
    for start in range(1, 6):
        cases = run([ring(range(start, start + 4)), ring([start, 50, 51])], stored).cases
        assert cases.index[0] == stored.index[0]
        stored = cases


def test_transfers_that_share_a_hub_keep_apart():
    transfers = [[each] for each in star(range(1, 90))]
    first = run(transfers[:80])
    second = run([[(*edge[:3], 9) for edge in part] for part in transfers[::-1]], first.cases)
    assert list(second.cases.index[9:]) == list(first.cases.index[::-1])
    assert not second.cases.index[:9].isin(first.cases.index).any()


RING = ring(range(10))


@pytest.mark.parametrize(
    "later",
    [
        [RING],
        [RING[6:]],
        [RING[:4], RING[5:]],
        [[*RING, (3, 20, 1000.0, 5), (20, 4, 1000.0, 5)]],
        [RING + ring(range(5), day=3, amount=4.0)],
        [ring(range(10), amount=1100.0)],
        [RING + ring(range(8, 14))],
    ],
    ids=["same", "fades", "splits", "gains one", "small change", "corrected", "joins another"],
)
def test_a_dismissed_case_stays_away(later):
    stored = judged(run([RING, ring(range(8, 14))]), "dismissed", "dismissed")
    result = run(later, stored)
    assert result.cases.empty
    assert len(result.dismissed) == len(later)
    assert not result.nodes["flagged"].any()
    assert result.nodes["score"].max() == 0.1


@pytest.mark.parametrize(
    ("later", "change"),
    [
        (ring(range(10), day=40), "it has 10 new relationships, adding 10,000"),
        (ring(range(6), day=40, amount=50.0), "it has 6 new relationships, adding 300"),
        ([*RING, (1, 2, 5000.0, 1)], "it has 1 new relationship, adding 5,000"),
        (RING + ring(range(10), day=3, amount=4.0), "it has 10 new relationships"),
        (ring(range(10), amount=3000.0), "its amounts have grown by 20,000"),
    ],
)
def test_a_dismissed_case_that_changes_comes_back_as_a_new_one(later, change):
    stored = judged(run([RING]), "dismissed")
    [case] = run([later], stored).cases.itertuples()
    assert case.Index != case.previous_id == stored.index[0]
    assert pd.isna(case.verdict)
    assert case.reason == f"Finding 0. Since case {case.previous_id} was dismissed, {change}."


def test_a_case_that_came_back_keeps_its_new_id():
    stored = judged(run([RING]), "dismissed")
    back = run([ring(range(11), day=40)], stored).cases
    later = run([ring(range(10), day=80)], pd.concat([stored, back])).cases
    assert later["previous_id"].to_dict() == {back.index[0]: stored.index[0]}


def test_something_else_among_the_members_of_a_dismissed_case_is_simply_new():
    [case] = run([ring(range(3), day=40)], judged(run([RING]), "dismissed")).cases.itertuples()
    assert case.reason == "Finding 0."
    assert pd.isna(case.previous_id)


def test_a_dismissal_does_not_hide_a_second_occasion_beside_the_first():
    stored = judged(run([RING]), "dismissed")
    result = run([ring(range(10), day=40), RING], stored)
    assert list(result.dismissed.index) == list(result.cases["previous_id"]) == list(stored.index)
    assert result.nodes["flagged"].sum() == 10


def test_earlier_dismissals_do_not_raise_the_bar_for_the_next_occasion():
    occasions = [ring(range(5), day=day) for day in (0, 20, 40, 60)]
    stored = judged(run(occasions[:3]), *["dismissed"] * 3)
    result = run([[payment for each in occasions for payment in each]], stored)
    assert result.cases["verdict"].isna().tolist() == [True]


def test_a_dismissal_leaves_a_case_within_it_that_is_still_open():
    findings = [RING, RING[:3]]
    stored = judged(run(findings), "dismissed", None)
    result = run(findings, stored)
    assert list(result.cases.index) == [stored.index[1]]
    assert result.nodes["reason"].dropna().to_dict() == dict.fromkeys(range(4), "Finding 1.")


@pytest.mark.parametrize("without", ["weight", "time"])
def test_reading_without_weights_or_times_is_no_change(without):
    assert run([RING], judged(run([RING]), "dismissed"), **{without: None}).cases.empty


@pytest.mark.parametrize("weight", ["amount", None])
def test_a_case_with_more_evidence_than_is_kept(weight):
    random = np.random.default_rng(0)
    days = [ring(range(50), day, random.uniform(1, 100)) for day in range(200)]

    def between(start, end):
        return [[edge for day in days[start:end] for edge in day]]

    first = run(between(0, 100), weight=weight)
    assert first.cases["relationships"].item() == 5 * MOST_EVIDENCE
    stored = judged(first, "dismissed")
    assert run(between(60, 101), stored, weight=weight).cases.empty
    assert len(run(between(0, 200), stored, weight=weight).cases) == 1
    assert len(run(between(150, 200), stored, weight=weight).cases) == 1


def test_a_dismissed_habit_stays_away_while_it_goes_on_as_before():
    habit = {"lasting": True, "surprise": 2 * LINE}
    stored = judged(run([star(range(1, 21))], **habit), "dismissed")
    assert run([star(range(30, 55), day=90)], stored, **habit).cases.empty
    [reason] = run([star(range(1, 41))], stored, **habit).cases["reason"]
    assert reason.endswith("0 now has 40 relationships, not 20.")
    assert len(run([star(range(1, 21))], stored, lasting=True, surprise=4 * LINE).cases) == 1


def test_a_dismissed_habit_does_not_hide_a_witness_that_turns_odd():
    first = run([star(range(1, 21))], lasting=True, surprise=2 * LINE)
    stored = judged(first, "dismissed")
    nodes = first.nodes.copy()
    nodes.loc[5, ["flagged", "oddball_surprise"]] = True, 2 * LINE
    hub = Case(Suspect(np.arange(21), np.arange(20), 0.0, "star", "Odd."), 0.8, "any", lasting=True)
    result = with_cases(Result(replace(first.graph, stored_cases=stored), nodes), [hub])
    assert result.cases["reason"].item().endswith("5 has come to stand out by itself.")


def test_a_dismissed_ring_does_not_hide_a_member_that_turns_odd_by_itself():
    stored = judged(run([RING], surprise=1.0), "dismissed")
    assert run([RING], stored, surprise=LINE - 0.1, others=star(range(20, 90))).cases.empty
    assert len(run([RING], stored, surprise=LINE + 0.1, others=star(range(20, 90))).cases) == 1


def test_a_confirmed_case_raises_only_what_is_like_it():
    stored = judged(run([ring(range(4))]), "confirmed")
    findings = [ring(range(4)), ring(range(10, 15)), ring(range(20, 40)), ring([5, 6, 7], 0, 9.0)]
    result = run(findings, stored, near=[ring(range(50, 54)), ring(range(60, 64), 0, 9.0)])
    cases = result.cases.set_index("lead")
    assert cases["score"].to_dict() == pytest.approx(
        {10: 6 / 7, 0: 0.8, 20: 0.8, 5: 0.8, 50: 27 / 49}
    )
    assert list(cases["resembles_id"].dropna().index) == [10, 50]
    assert result.nodes.loc[[10, 53, 60], "flagged"].tolist() == [True, True, False]
    assert result.nodes.loc[53, "reason"].endswith(f"the confirmed case {stored.index[0]}.")


def test_the_classifier_does_not_bring_a_confirmed_ring_back_in_pieces():
    first = run([RING, ring(range(20, 24))])
    graph = replace(first.graph, stored_cases=judged(first, "confirmed", None))
    found = [
        Case(Suspect(np.array([it]), np.arange(0), 0.0, "like", "Like."), 0.8, by, lasting=True)
        for it, by in [(0, "classifier"), (1, "classifier"), (2, "oddball"), (20, "classifier")]
    ]
    result = with_cases(Result(graph, first.nodes), found)
    assert result.cases["lead"].tolist() == [2, 20]


def test_look_alikes_of_more_dismissed_than_confirmed_cases_are_not_raised():
    first = run([ring(range(start, start + 4)) for start in (0, 10, 20)])
    stored = judged(first, "confirmed", "dismissed", "dismissed")
    assert run([ring(range(30, 34))], stored).cases["score"].tolist() == [0.8]


@pytest.mark.parametrize("instances", [3, 30])
def test_a_rule_of_a_confirmed_case_raises_its_other_subgraphs_if_it_is_rare(instances):
    groups = {f"s{start:02}/": range(start, start + 4) for start in (0, 10, 20)}
    first = run([ring(groups["s00/"])], others=ring(groups["s10/"]) + ring(groups["s20/"]))
    covering = {node: name for name, nodes in groups.items() for node in nodes}
    nodes = first.nodes.assign(subgraph_id=pd.Series(covering))
    nodes.loc[11, "score"] = 0.45
    tables = {
        "rules": pd.DataFrame({"vertices": 4, "instances": instances}, ["square"]),
        "subgraphs": pd.DataFrame({"rule_id": "square"}, list(groups)),
    }
    stored = judged(first, "confirmed").assign(rule_id="square")
    result = with_cases(Result(replace(first.graph, stored_cases=stored), nodes, tables), [])
    if instances == 30:
        assert result.cases.empty
        assert result.nodes["score"].equals(nodes["score"])
        return

    [case] = result.cases.itertuples()
    assert (case.lead, case.members, case.relationships) == (11, [10, 11, 12, 13], 4)
    assert result.nodes.loc[[11, 20, 30], "score"].tolist() == pytest.approx([27 / 49, 1 / 7, 0.1])
    assert result.nodes.loc[[11, 20], "flagged"].tolist() == [True, False]
    assert "same shape as the confirmed case" in result.nodes.loc[20, "reason"]


rings = st.builds(
    ring, st.lists(st.integers(0, 9), min_size=2, max_size=5, unique=True), st.integers(0, 1)
)
nights = st.lists(rings, min_size=1, max_size=5, unique_by=lambda it: frozenset(it))


@given(nights, nights, st.data())
def test_whatever_is_found_each_case_has_its_own_id_and_a_write_keeps_it(before, after, data):
    first = run(before)
    verdicts = st.sampled_from([None, "confirmed", "dismissed"])
    stored = judged(first, *(data.draw(verdicts) for _ in first.cases.index))
    assert list(run(before, first.cases).cases.index) == list(first.cases.index)
    assert set(run(before, stored).cases.index) == {*stored.index[stored["verdict"] != "dismissed"]}

    result = run(after, stored)
    everything = pd.concat([result.cases, result.tables.get("dismissed")])
    assert everything.index.is_unique
    assert len(everything) == len(run(after).cases)
    assert set(result.nodes.index[result.nodes["flagged"]]) == {*result.cases["members"].explode()}
    assert reviewed(result, stored).cases.equals(result.cases)

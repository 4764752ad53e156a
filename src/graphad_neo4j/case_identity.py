"""Recognising the cases that are stored already, so that they keep their ids and verdicts."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from graphad_neo4j.case_change import Sighting, bears_on, closeness, is_same, material_change
from graphad_neo4j.case_shelf import Shelf
from graphad_neo4j.cases import DISMISSED, REOPENED, case_id_of


@dataclass
class _Outcome:
    case_id: str | None = None
    verdict: str | None = None
    previous_id: str | None = None
    remark: str = ""


def identified(cases: pd.DataFrame, stored: pd.DataFrame, *, alone: bool) -> pd.DataFrame:
    """`cases` with lasting ids, `verdict` and `previous_id`. Doing it twice changes nothing.

    `alone` says that they come from one method, which leaves the others' open cases as they are.
    """
    found, earlier = Sighting.all_in(cases), Sighting.all_in(stored)
    by_id = {each.case_id: each for each in earlier}
    partners = _partners(found, earlier, alone)
    judged = _Stored([each for each in earlier if each.verdict])
    outcomes = [_outcome(each, partners.get(each), judged, by_id) for each in found]

    taken = set(by_id)
    for case, outcome in zip(found, outcomes, strict=True):
        if outcome.case_id is None:
            outcome.case_id = case.case_id
            while outcome.case_id in taken:
                outcome.case_id = case_id_of([*case.members], outcome.case_id + case.evidence)
            taken.add(outcome.case_id)
    table = pd.DataFrame(map(vars, outcomes), columns=[*vars(_Outcome())], dtype="str")
    table = table.set_index("case_id")
    cases = cases.set_axis(table.index)
    remarks = table.pop("remark").where(cases["previous_id"].isna(), "")
    return cases.assign(**table, reason=cases["reason"].astype("str") + remarks)


def _outcome(
    case: Sighting, partner: Sighting | None, judged: _Stored, by_id: dict[str, Sighting]
) -> _Outcome:
    if partner and not partner.verdict:
        previous = by_id.get(partner.previous_id or "")
        remark = _remark(previous, material_change(case, [previous])) if previous else ""
        return _Outcome(partner.case_id, None, partner.previous_id, remark)
    related = [each for each in judged.near(case) if bears_on(each, case)]
    if partner and partner not in related:
        related.append(partner)
    if not related:
        return _Outcome()
    closest = max(reversed(related), key=lambda each: closeness(case, each))
    if change := material_change(case, related):
        return _Outcome(None, None, closest.case_id, _remark(closest, change))
    if partner:
        verdict = None if partner.verdict == REOPENED else partner.verdict
        return _Outcome(partner.case_id, verdict, partner.previous_id)
    # A part of a case that was dismissed is dismissed with it. Of any other, it is shown.
    verdict = DISMISSED if closest.verdict == DISMISSED else None
    return _Outcome(None, verdict, closest.case_id, _remark(closest, None))


def _remark(previous: Sighting, change: str | None) -> str:
    if change:
        return f" Since case {previous.case_id} was {previous.verdict or 'judged'}, {change}."
    return f" It overlaps case {previous.case_id}, which was {previous.verdict or 'judged'}."


def _partners(
    found: list[Sighting], earlier: list[Sighting], alone: bool
) -> dict[Sighting, Sighting]:
    """One to one, the closest pairs first. Of equally close stored cases, the latest."""
    twins = {(each.members, each.evidence): each for each in earlier}
    partners = {
        case: twin for case in found if (twin := twins.pop((case.members, case.evidence), None))
    }
    paired = set(partners.values())
    unpaired = _Stored([each for each in earlier if each not in paired])
    pairs = [
        (case, other)
        for case in found
        if case not in partners
        for other in reversed(unpaired.near(case))
        if (
            case.members == other.members
            if alone and case.method != other.method and not other.verdict
            else is_same(case, other)
        )
    ]
    for case, other in sorted(pairs, key=_rank):
        if case not in partners and other not in paired:
            partners[case] = other
            paired.add(other)
    return partners


def _rank(pair: tuple[Sighting, Sighting]) -> tuple[bool, float]:
    """A judged case that has been outgrown comes last, as its successor may be open already."""
    case, other = pair
    return bool(other.verdict and material_change(case, [other])), -closeness(case, other)


class _Stored:
    def __init__(self, cases: list[Sighting]) -> None:
        self.cases, self.shelf = cases, Shelf(map(self._handles, cases))

    def near(self, case: Sighting) -> list[Sighting]:
        return [self.cases[place] for place in self.shelf.near(self._handles(case))]

    @staticmethod
    def _handles(case: Sighting) -> list[Hashable]:
        return [*case.members, *[("lead", case.lead)] * case.lasting]

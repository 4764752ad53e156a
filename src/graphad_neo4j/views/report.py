"""The report: one HTML file that needs no network, and stays small enough to send by mail."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from graphad_neo4j import progress
from graphad_neo4j.cases import MOST_EVIDENCE
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.result import Result
from graphad_neo4j.result_folder import check_report
from graphad_neo4j.views.case_view import Case, Surroundings, cases_of
from graphad_neo4j.views.pages import asset, rendered
from graphad_neo4j.views.source import ResultSource, Source

MOST_DRAWN, MOST_LISTED = 200, 5000
_BYTES_DRAWN, _BYTES_LISTED = 5_500_000, 8_500_000
"""Where cases are large or ids long, these end the two parts sooner."""
_EVIDENCE_ROWS, _MOST_RULES = 100, 8


def write_report(result: Result | Source, path: str | Path, case_ids: Sequence[str] = ()) -> Path:
    """With `case_ids`, a report of those cases alone."""
    path = Path(path).expanduser()
    try:
        check_report(path)
        with progress.step("Drawing the report"):
            source = ResultSource(result) if isinstance(result, Result) else result
            html = report_html(source, case_ids)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, "utf-8", errors="backslashreplace")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def report_html(source: Source, case_ids: Sequence[str] = ()) -> str:
    everything = cases_of(source)
    cases = _chosen(everything, case_ids) if case_ids else everything
    around = Surroundings.of(source, cases[:MOST_DRAWN])
    values: dict[str, Any] = {
        "run": source.run,
        "around": around,
        "case_at": {case.row.get("subgraph_id"): case for case in reversed(everything)},
        "most_rows": MOST_EVIDENCE if case_ids else _EVIDENCE_ROWS,
    }
    articles, rows, size, drawn = [], [], 0, 0
    for case in cases[:MOST_LISTED]:
        in_full = drawn < MOST_DRAWN and size < _BYTES_DRAWN
        if size > _BYTES_LISTED:
            break
        articles.append(rendered("case.html", case=case, in_full=in_full, **values))
        rows.append(rendered("row.html", case=case, **values))
        size += len((articles[-1] + rows[-1]).encode(errors="backslashreplace"))
        drawn += in_full

    licence = asset("vendor/panzoom.LICENSE")
    script = f"/* {licence}*/\n{asset('vendor/panzoom.min.js')}\n{asset('report.js')}"
    in_cases = Counter(case.row.get("rule_id") for case in everything)
    rules = sorted(
        around.rules.items(),
        key=lambda each: (-in_cases[each[0]], -each[1]["instances"], each[0]),
    )
    return rendered(
        "report.html",
        **values,
        overview=source.overview,
        cases=everything,
        excerpt=bool(case_ids),
        articles=articles,
        rows=rows,
        drawn=drawn,
        gallery=[(rule, in_cases[rule_id]) for rule_id, rule in rules[:_MOST_RULES]],
        version=version("graphad-neo4j"),
        written=datetime.now(UTC),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _chosen(cases: list[Case], case_ids: Sequence[str]) -> list[Case]:
    known = {case.row["case_id"]: case for case in cases}
    for missing in set(case_ids) - known.keys():
        raise InputError(f"No case {missing!r}. {suggestion(missing, known)}")
    return [known[each] for each in dict.fromkeys(case_ids)]

"""Results and explanations as a notebook shows them: parts of the report, without scripts."""

from __future__ import annotations

from graphad_neo4j.explanation import Explanation
from graphad_neo4j.explanation_text import sections
from graphad_neo4j.result import Result
from graphad_neo4j.views.case_view import cases_of, painter_for
from graphad_neo4j.views.pages import rendered
from graphad_neo4j.views.pictures import Painter
from graphad_neo4j.views.source import ResultSource, links_of

_CASES_SHOWN, _EVIDENCE_ROWS = 5, 12


def result_html(result: Result) -> str:
    source = ResultSource(result)
    cases = cases_of(source)
    return rendered(
        "result.html",
        overview=source.overview,
        cases=cases,
        shown=cases[:_CASES_SHOWN],
        painter=painter_for(source, cases[:_CASES_SHOWN]),
        tables=["nodes", *result.tables],
    )


def explanation_html(explanation: Explanation) -> str:
    links = links_of(explanation.edges)
    paragraphs = sections(explanation)
    if links:  # The indented lines are the edges, which get a table.
        paragraphs["subgraph"] = [each for each in paragraphs["subgraph"] if each[:1] != " "]
    return rendered(
        "explanation.html",
        paragraphs=paragraphs,
        painter=Painter([""], {}, explanation.directed),
        members=list(map(str, explanation.members)),
        links=links,
        lead=str(explanation.id),
        most_rows=_EVIDENCE_ROWS,
    )

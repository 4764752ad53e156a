"""Results and explanations as a notebook shows them: parts of the report, without scripts."""

from __future__ import annotations

from graphad_neo4j.explanation import Explanation
from graphad_neo4j.explanation_text import sections
from graphad_neo4j.result import Result
from graphad_neo4j.views.case_view import Case
from graphad_neo4j.views.overview import Node
from graphad_neo4j.views.pages import rendered
from graphad_neo4j.views.pictures import Painter
from graphad_neo4j.views.report import page_values
from graphad_neo4j.views.source import ResultSource, links_of

_CASES_SHOWN, _EVIDENCE_ROWS = 5, 12


def result_html(result: Result) -> str:
    source = ResultSource(result)
    cases = [Case(rank, row) for rank, row in enumerate(source.cases(), 1)]
    shown = cases[:_CASES_SHOWN]
    return rendered(
        "result.html",
        **page_values(source, cases, shown),
        shown=shown,
        in_full=True,
        most_rows=_EVIDENCE_ROWS,
        tables=["nodes", *result.tables],
    )


def explanation_html(explanation: Explanation) -> str:
    lead, values = str(explanation.id), explanation.values
    node = Node(
        id=lead,
        label=explanation.label,
        score=values.get("score"),
        flagged=values.get("flagged", False),
    )
    links = links_of(explanation.edges)
    paragraphs = sections(explanation)
    if links:  # The indented lines are the edges, which get a table.
        paragraphs["subgraph"] = [each for each in paragraphs["subgraph"] if each[:1] != " "]
    return rendered(
        "explanation.html",
        paragraphs=paragraphs,
        painter=Painter([explanation.label], {lead: node}, explanation.directed),
        members=list(map(str, explanation.members)),
        links=links,
        lead=lead,
        most_rows=_EVIDENCE_ROWS,
    )

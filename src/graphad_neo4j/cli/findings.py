"""The short list that a run prints."""

from __future__ import annotations

import pandas as pd

from graphad_neo4j.cli.terminal import print_json, print_table, say
from graphad_neo4j.detectors.classifier import Classifier
from graphad_neo4j.detectors.finder import Finder
from graphad_neo4j.method import Detector, Method
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted

_OF_A_FINDER = ["snapshot", "node", "start", "source", "target", "score", "flagged", "pattern"]


def print_findings(method: Method, result: Result, top: int, *, as_json: bool = False) -> None:
    title, table = _findings(method, result, top)
    if as_json:
        print_json(table)
        return
    graph = result.graph
    say(
        f"{counted(graph.node_count, 'node')} and "
        f"{counted(graph.relationship_count, 'relationship')}, "
        f"analysed in {result.seconds[result.method]:.1f} s."
    )
    if len(table):
        say()
        say(title, bold=True)
        print_table(table)
        say()
    elif top:
        say(title if "cases" in result.tables and len(result.cases) else "Nothing stands out.")


def _findings(method: Method, result: Result, top: int) -> tuple[str, pd.DataFrame]:
    if isinstance(method, Finder):
        table = result.tables[method.name]
        title = f"{int(table['flagged'].sum()):,} flagged. The highest scores:"
        shown = [*_OF_A_FINDER, "reason", *["members"] * ("source" not in table)]
        table = table.nlargest(top, "score").filter(shown)
        # A window is named by its start, so that one of the two columns says it all.
        return title, table.drop(columns=["start"] * ("snapshot" in table))
    if isinstance(method, Detector | Classifier):
        table = result.top(top)[["id", "score"]]
        found = method.findings(result, result.graph.ids.get_indexer(pd.Index(table["id"])))
        table["pattern"] = [each.pattern for each in found]
        return "The highest scores:", table.assign(reason=[each.reason for each in found])
    if "cases" not in result.tables:
        rules = result.rules.nlargest(top, "instances").reset_index()
        return "The commonest rules:", rules[["rule_id", "instances", "name", "sentence"]]
    if result.cases.empty:
        return "Nothing is flagged. The highest scores:", result.top(top)[["id", "score"]]
    waiting = result.cases[result.cases["verdict"].isna()]
    cases = waiting.head(top)
    judged = len(result.cases) - len(waiting)
    title = (
        f"{counted(len(waiting), 'case')} to review{f' and {judged:,} confirmed' * bool(judged)}, "
        f"with {counted(result.nodes['flagged'].sum(), 'flagged node')}."
        + f" The first {len(cases):,}:"
        * (len(cases) < len(waiting))
    )
    table = cases.assign(id=cases["lead"], nodes=cases["members"].map(len)).reset_index()
    return title, table[["case_id", "id", "score", "pattern", "nodes", "reason"]]

"""What a `GraphadRule` node holds: its row of `rules`, and lists about its subgraphs."""

from __future__ import annotations

import numpy as np
import pandas as pd

from graphad_neo4j.store.cypher import camel_case
from graphad_neo4j.store.write_plan import WritePlan
from graphad_neo4j.store.write_records import Records, records_of
from graphad_neo4j.subgraphs import OWN_COLUMNS, TOP_INSTANCES, members_of, ranked_subgraphs

INSTANCE_LISTS = {
    "confirmed": "confirmedInstances",
    "clean": "cleanInstances",
    "unreviewed": "leadInstances",
}
"""By status. The first two are complete, so a subgraph that is in neither is unreviewed."""
FACT_LISTS = {
    "strayInstances": {"strays": "strayCounts"},
    "ownInstances": {column: camel_case(column) for column in OWN_COLUMNS},
}
"""Lists of subgraphs, each with the lists beside it by their column. For the others it is 0."""


def rule_records(plan: WritePlan) -> Records:
    if plan.rule_ids is None:
        return {}
    result = plan.result
    ranked = ranked_subgraphs(result, plan.rows)
    whole = np.ones(len(ranked), bool)
    if len(plan.rows) < len(result.nodes):  # a subgraph that is stored in part would mislead
        written = set(plan.rows.tolist())
        members = members_of(result, list(ranked.index))
        whole[:] = [written.issuperset(each.tolist()) for each in members.values()]
    ranked = ranked.reset_index().reindex(
        columns=["subgraph_id", "rule_id", "status", "strays", *OWN_COLUMNS]
    )
    rules = result.rules.loc[plan.rule_ids]
    for status in ("confirmed", "clean"):
        counts = result.subgraphs["rule_id"][result.subgraphs["status"] == status].value_counts()
        rules = rules.assign(**{f"{status}_count": counts.reindex(rules.index, fill_value=0)})
    records = records_of(rules)

    def store(name: str, rows: pd.DataFrame, column: str = "subgraph_id") -> None:
        for record in records.values():
            record[name] = []
        for rule_id, value in zip(rows["rule_id"].tolist(), rows[column].tolist(), strict=True):
            records[rule_id][name].append(value)

    store("partInstances", ranked[~whole])
    ranked = ranked[whole]
    store("topInstances", ranked.groupby("rule_id").head(TOP_INSTANCES))
    for status, name in INSTANCE_LISTS.items():
        rows = ranked[ranked["status"] == status]
        store(name, rows.groupby("rule_id").head(TOP_INSTANCES) if status == "unreviewed" else rows)
    for name, beside in FACT_LISTS.items():
        rows = ranked[ranked[next(iter(beside))] > 0]
        store(name, rows)
        for column, values in beside.items():
            store(values, rows, column)
    return records

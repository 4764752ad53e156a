"""What a `GraphadRule` node holds."""

from __future__ import annotations

import pandas as pd

from graphad_neo4j.store.write_plan import WritePlan
from graphad_neo4j.store.write_records import Records, records_of
from graphad_neo4j.subgraphs import TOP_INSTANCES, members_of, ranked_subgraphs


def rule_records(plan: WritePlan) -> Records:
    if plan.rule_ids is None:
        return {}
    result = plan.result
    ranked = ranked_subgraphs(result, plan.rows)
    if len(plan.rows) < len(result.nodes):  # a subgraph that is stored in part would mislead
        written = set(plan.rows.tolist())
        members = members_of(result, list(ranked.index))
        ranked = ranked.loc[[written.issuperset(each.tolist()) for each in members.values()]]
    best = ranked.groupby("rule_id").head(TOP_INSTANCES)
    instances: dict[str, list[str]] = {rule_id: [] for rule_id in plan.rule_ids}
    for subgraph_id, rule_id in zip(best.index.tolist(), best["rule_id"].tolist(), strict=True):
        instances[rule_id].append(subgraph_id)
    records = records_of(
        result.rules.loc[plan.rule_ids].assign(top_instances=pd.Series(instances, dtype=object))
    )
    for record in records.values():
        record |= {"strayInstances": [], "strayCounts": []}
    loose = ranked.loc[ranked["strays"] > 0, ["rule_id", "strays"]]
    for subgraph_id, rule_id, strays in loose.itertuples():
        records[rule_id]["strayInstances"].append(subgraph_id)
        records[rule_id]["strayCounts"].append(strays)
    return records

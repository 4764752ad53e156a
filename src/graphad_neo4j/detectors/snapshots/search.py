"""Measure the snapshots, compare them, and report."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors import history
from graphad_neo4j.detectors.finder import Search
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE
from graphad_neo4j.detectors.snapshots import judgement, splits
from graphad_neo4j.detectors.snapshots.collection import (
    ALL_TYPES,
    Collection,
    Novelty,
    collect,
    novelty,
)
from graphad_neo4j.detectors.snapshots.comparison import Comparison, with_earlier, with_others
from graphad_neo4j.detectors.snapshots.evidence import evidence
from graphad_neo4j.detectors.snapshots.measures import is_about_new_links, tabulate
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Suspect
from graphad_neo4j.wording import abridged, listed

_LEAST_EXPLAINED = 10
_MOSTLY = 0.8
_TIE_BREAK = 1e-11
_FEWEST_SNAPSHOTS = 8
_TIMELESS = {"start": pd.NaT, "end": pd.NaT}


class Study(NamedTuple):
    """A collection, measured and compared."""

    split: splits.Split
    collection: Collection
    novelty: Novelty | None
    table: pd.DataFrame
    found: Comparison
    trials: Ints
    """Per snapshot, how many were judged with it or before it."""
    peers: str
    columns: dict[str, Any]
    learned: Learned


def study_windows(graph: Graph, timeline: history.Timeline, learned: Learned | None) -> Study:
    split, window = splits.by_time(timeline)
    with progress.step("Splitting into windows"):
        collection = collect(graph, split.rows, split.snapshot)
        when = window[collection.snapshot]
        new = novelty(graph, collection, when, learned)
    table = tabulate(graph, collection, new)
    past = history.earlier(learned, "parts", window[0])
    table, old = _aligned(table, past, learned)
    parts = history.appended(
        {**past, "measures": old.to_numpy()} if past else {},
        window=when, layer=collection.layer, measures=table.to_numpy(),
    )  # fmt: skip

    def among(peers: Bools, layer: int) -> Comparison:
        series = pd.DataFrame(parts["measures"][peers], columns=table.columns)
        first = int(peers[: len(old)].sum())
        found = with_earlier(series, parts["window"][peers], first, timeline.windows.echoes)
        return Comparison._make(each[parts["layer"][peers][first:] == layer] for each in found)

    def compare(_: pd.DataFrame, layer: int) -> Comparison:
        own = parts["layer"] == layer
        found = among(own, layer)
        # A window with one type is a peer for all types together, but has other links as new.
        whole = np.diff(parts["window"], prepend=parts["window"][0] - 1) > 0
        if layer != ALL_TYPES or np.array_equal(own, whole):
            return found
        novel = [is_about_new_links(name) for name in table.columns]
        return Comparison._make(np.where(novel, found, among(whole, layer)))

    found = judgement.compare_layers(table, collection.layer, compare)
    trials = np.searchsorted(np.unique(parts["window"]), window) + 1
    facts = {"by": splits.TIME, "measures": list(table.columns)}
    model = timeline.model(facts, parts=parts, **new.history)
    columns = {"start": split.names, "end": timeline.windows.start(window + 1)}
    return Study(split, collection, new, table, found, trials, "earlier windows", columns, model)


def study_collection(graph: Graph, split: splits.Split, by: str, learned: Learned | None) -> Study:
    with progress.step("Splitting into snapshots"):
        collection = collect(graph, split.rows, split.snapshot)
    table = tabulate(graph, collection, None)
    if learned is None or "measures" not in learned.facts:
        learned = Learned(
            {"by": by, "measures": list(table.columns)},
            {"layer": collection.layer, "measures": table.to_numpy()},
        )
    table, reference = _aligned(table, learned.arrays, learned)
    layers = learned.arrays["layer"]

    def compare(rows: pd.DataFrame, layer: int) -> Comparison:
        return with_others(rows, reference[layers == layer])

    found = judgement.compare_layers(table, collection.layer, compare)
    trials = np.full(len(split.names), len(split.names))
    return Study(
        split, collection, None, table, found, trials, "others of its size", _TIMELESS, learned
    )


def report(graph: Graph, study: Study, scores: Callable[[Floats], Floats]) -> Search:
    split, collection = study.split, study.collection
    judged = judgement.verdicts(study.table, study.found, collection.snapshot)
    rarity = judged.surprise - np.log10(np.maximum(study.trials, history.HORIZON))
    rarity += _TIE_BREAK * (study.trials if study.novelty else -np.arange(len(rarity)))
    score = scores(rarity)
    patterns, seen = judgement.descriptions(study.table, study.found, judged, study.peers)
    types = np.append(graph.types.categories.to_numpy(object), "")[collection.type[judged.part]]
    reasons = [
        f"{place[0].upper()}{place[1:]}{f', in {kind}' if kind else ''}: {text}."
        for place, kind, text in zip(split.places, types, seen, strict=True)
    ]

    order = np.argsort(-rarity, kind="stable")
    explained = order[: max(_LEAST_EXPLAINED, (score > FLAGGED_ABOVE).sum())]
    telling = {
        row: study.table.columns[column] if study.found.deviation[part, column] > 0 else ""
        for row, part, column in zip(
            explained.tolist(), judged.part[explained], judged.measure[explained], strict=True
        )
        if patterns[row] != "none"
    }
    with progress.step("Explaining snapshots"), progress.listening(progress.silent):
        found = evidence(collection, study.novelty, {judged.part[r]: n for r, n in telling.items()})
    lists: dict[str, list[list[Any]]] = {
        name: [[] for _ in rarity] for name in ("members", "relationships", "rules", "rule_names")
    }
    suspects, node_rarity = [], np.full(graph.node_count, -np.inf)
    for row in telling:
        if judged.part[row] not in found:
            continue
        members, relationships, rules = found[judged.part[row]]
        names = list(dict.fromkeys(rules.values()))
        reasons[row] = f"{reasons[row][:-1]}; look at {abridged(list(graph.ids[members]), 3)}"
        if not types[row] and (kind := _main_type(graph, relationships)):
            types[row] = kind
            reasons[row] += f", linked mostly by {kind}"
        reasons[row] += f" (rule{'s' * (len(names) > 1)}: {listed(names[:3])})." if names else "."
        lists["members"][row] = graph.ids[members].tolist()
        lists["relationships"][row] = graph.edge_ids[relationships].tolist()
        lists["rules"][row], lists["rule_names"][row] = list(rules), list(rules.values())
        suspects.append(Suspect(members, relationships, rarity[row], patterns[row], reasons[row]))
        node_rarity[members] = np.maximum(node_rarity[members], rarity[row])

    table = pd.DataFrame(
        {
            "snapshot": split.names,
            **study.columns,
            "score": score,
            "flagged": score > FLAGGED_ABOVE,
            "pattern": patterns,
            "reason": reasons,
            "type": pd.Series(types, dtype="str").mask(types == ""),
            **judgement.sizes(collection),
            **lists,
        }
    )
    notes = list(split.notes)
    if study.trials.max() < _FEWEST_SNAPSHOTS:
        notes.append(
            f"With {study.trials.max()} in all, there are too few snapshots to judge well."
        )
    ranked = table.take(order).reset_index(drop=True)
    return Search(suspects, study.learned, notes, ranked, history.node_surprise(node_rarity))


def _main_type(graph: Graph, relationships: Ints) -> str:
    """The type that nearly all of them have, if any."""
    counts = np.bincount(graph.types.codes[relationships], minlength=1)
    if counts.max() <= _MOSTLY * counts.sum():
        return ""
    return str(graph.types.categories[int(counts.argmax())])


def _aligned(
    table: pd.DataFrame, arrays: dict[str, Array], learned: Learned | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table and a model's, with the same columns: each may have rules that the other lacks."""
    old = pd.DataFrame()
    if learned is not None and arrays:
        old = pd.DataFrame(arrays["measures"], columns=learned.facts["measures"])
    names = sorted({*table.columns, *old.columns})
    return table.reindex(columns=names, fill_value=0.0), old.reindex(columns=names, fill_value=0.0)

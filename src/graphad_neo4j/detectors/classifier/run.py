"""Learning from the past, and scoring the present."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.classifier import past
from graphad_neo4j.detectors.classifier.reasons import main_features
from graphad_neo4j.detectors.classifier.teaching import Scene, hearings, levelled, looks_fair, teach
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted

if TYPE_CHECKING:
    from graphad_neo4j.detectors.classifier.method import Classifier

_MOST_EXPLAINED = 10_000
_WELL_TAUGHT = 30


def lesson(graph: Graph, known_at: float | str | None) -> tuple[Bools, Floats]:
    """The relationships that are too late to learn from, and the labels that are not."""
    truth = np.full(graph.node_count, np.nan) if graph.truth is None else graph.truth.copy()
    if graph.selection.until is not None:
        # A node with no relationship so far belongs to a later time.
        truth[np.isinf(past.first_seen(graph))] = np.nan
    if known_at is None:
        return past.later_than_the_known(graph, truth), truth
    later = past.not_before(graph, known_at, "known_at")
    truth[past.arrivals(graph, later)] = np.nan
    return later, truth


def run(
    options: Classifier, graph: Graph, learned: Learned | None, signals: pd.DataFrame | None
) -> tuple[Learned, Result]:
    learning = learned is None
    later, truth = lesson(graph, options.known_at if learning else None)
    waiting = np.ones(graph.node_count, bool)
    notes: list[str] = []
    sittings: list[tuple[Scene, Ints, Ints]] = []
    if learned is None:
        then, nodes = past.without(graph, later)
        _check_labels(graph, truth[nodes])
        # The detectors saw the whole graph, and so what came after a time that the user set.
        seen = None if signals is None or options.known_at is not None else signals.iloc[nodes]
        scene = Scene.of(then, truth[nodes], seen, None, options.seed)
        learned = _taught(options, scene, then)
        notes = _notes(graph, truth, None if learned.facts["fair"] else options.known_share)
        own = np.flatnonzero(~np.isnan(scene.truth)) if later.any() else nodes
        sittings.append((scene, own, nodes))
        waiting[nodes[own]] = False
    if waiting.any():
        scene = Scene.of(graph, truth, signals, learned.part("recipe"), options.seed)
        rest = np.flatnonzero(waiting)
        if learning and not learned.facts["fair"]:
            learned = levelled(scene, learned, rest, (truth == 1).sum() / options.known_share)
        sittings.append((scene, rest, np.arange(graph.node_count)))
    notes += [note for scene, _, _ in sittings[-1:] for note in scene.description.notes]
    return learned, Result(graph, _columns(graph, learned, sittings), notes=notes)


def _taught(options: Classifier, scene: Scene, graph: Graph) -> Learned:
    """With the fact `labels`: `verdicts` alone, `few`, or `many` enough to overrule detectors."""
    # Verdicts are about what was flagged, so no number of them makes a fair sample.
    own = scene.truth if graph.by_verdict is None else scene.truth[~graph.by_verdict]
    anomalies, normals = (int((own == each).sum()) for each in (1, 0))
    fair = None if options.known_are is None else options.known_are == "fair"
    if fair is None and graph.by_verdict is not None and not looks_fair(anomalies, normals):
        fair = False
    learned = teach(scene, options, fair)
    many = learned.facts["fair"] and min(anomalies, normals) >= _WELL_TAUGHT
    labels = "many" if many else "few" if anomalies else "verdicts"
    return Learned(learned.facts | {"labels": labels}, learned.arrays)


def _columns(
    graph: Graph, learned: Learned, sittings: list[tuple[Scene, Ints, Ints]]
) -> pd.DataFrame:
    """A sitting is a scene, the nodes of it to score, and where all its nodes stand in `graph`."""
    probability, features = np.empty(graph.node_count), np.full(graph.node_count, None)
    with progress.step("Judging the nodes", graph.node_count) as advance:
        for scene, nodes, positions in sittings:
            for batch, judge, rows in hearings(scene, learned, nodes):
                probability[positions[batch]] = judge.probabilities(rows)
                advance(len(batch))
        explained = np.zeros(graph.node_count, bool)
        explained[np.argsort(-probability, kind="stable")[:_MOST_EXPLAINED]] = True
        for scene, nodes, positions in sittings:
            texts = main_features(scene, learned, nodes[explained[positions[nodes]]])
            features[positions[texts.index.to_numpy(int)]] = texts
    columns = {"probability": probability, "probability_features": pd.array(features, dtype=str)}
    return pd.DataFrame(columns, graph.ids)


def _check_labels(graph: Graph, truth: Floats) -> None:
    if graph.truth is None:
        raise InputError(
            "The classifier needs known cases. Name the property that marks them with --truth "
            "(truth=)."
        )
    if not (graph.truth == 1).any():
        raise InputError("The classifier needs a known anomaly, but the truth is true for no node.")
    if not (truth == 1).any():
        raise InputError(
            "The classifier needs a known anomaly, but none has a relationship before the time "
            "given."
        )
    if (truth == 1).all():
        raise InputError("Every node is a known anomaly, so the classifier has none to compare.")


def _notes(graph: Graph, truth: Floats, known_share: float | None) -> list[str]:
    anomalies, normals = (int((truth == each).sum()) for each in (1, 0))
    notes = [
        f"The classifier learned from {counted(anomalies, 'known anomaly', 'known anomalies')} "
        f"and {counted(normals, 'known normal node')}."
    ]
    if known_share is not None and np.isnan(truth).any():
        notes[0] += (
            " It takes them for chosen cases rather than a fair sample (--known-are), and "
            f"{known_share:.0%} of all anomalies to be known (--known-share)."
        )
    if graph.truth is not None and (late := (np.isnan(truth) & ~np.isnan(graph.truth)).sum()):
        notes.append(
            f"The classifier leaves out the labels of {counted(late, 'node')} with no "
            "relationship before the time given."
        )
    return notes

"""What each judge learns from, and which judge may score which node.

The last judge learns from every label, and scores the nodes that were not known. A known node is
scored by the judge of its fold, which has seen no label of that fold in any form.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.classifier.calibration import excess
from graphad_neo4j.detectors.classifier.description import Description, describe
from graphad_neo4j.detectors.classifier.forest import Examples, Forest
from graphad_neo4j.detectors.classifier.judge import Judge, Marks, Rows, pool_of
from graphad_neo4j.detectors.classifier.lots import FOLDS, folds_of, lots_of
from graphad_neo4j.detectors.classifier.nearby import ALL_FOLDS, Nearby, nearby_labels
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned

if TYPE_CHECKING:
    from graphad_neo4j.detectors.classifier.method import Classifier

_FEWEST_FAIR_NORMALS = 20
_FAIR_NORMALS_PER_ANOMALY = 2
_MOST_STAND_INS = 10_000
_CHANCE = 0.8
_CHANCE_OF_A_STAND_IN = 0.5
# What a tree learns from, at most.
_MOST_ANOMALIES = 2000
_NORMALS_PER_ANOMALY = 4
_NORMALS_FOR_FEW = 1000
_SURVEY_TREES = 48
_SURVEY_ROWS = 1000
_LIKE_THE_KNOWN = 0.1
_ROWS_AT_ONCE = 65_536


@dataclass(frozen=True)
class Scene:
    """A graph, as the judges see it."""

    truth: Floats
    lots: Array
    description: Description
    nearby: Nearby

    @staticmethod
    def of(
        graph: Graph, truth: Floats, signals: pd.DataFrame | None, recipe: Learned | None, seed: int
    ) -> Scene:
        lots = lots_of(graph.ids, seed)
        with progress.step("Describing the nodes"):
            description = describe(graph, signals, recipe)
            return Scene(truth, lots, description, nearby_labels(graph, truth, lots))

    @property
    def families(self) -> list[str]:
        return self.description.families + ["nearby"] * len(self.nearby.names)

    @property
    def signs(self) -> Ints:
        return np.append(np.zeros(len(self.description.names), int), self.nearby.signs)

    def rows(self, nodes: Ints, without: int, chances: Floats, *, learning: bool = False) -> Rows:
        sees_all = np.isnan(self.truth[nodes]) & (without == ALL_FOLDS and not learning)
        nearby, own = self.nearby.values(nodes, without, sees_all), self.description
        values = np.hstack([own.values[nodes], nearby])
        near_labels = np.asarray(nearby.any(axis=1))
        return Rows(values, near_labels, own.surprise[nodes], self.lots[nodes], chances)


def looks_fair(anomalies: int, normals: int) -> bool:
    """Whether so many labels could be a fair sample, rather than the nodes someone suspected."""
    return normals >= max(_FEWEST_FAIR_NORMALS, _FAIR_NORMALS_PER_ANOMALY * anomalies)


def teach(scene: Scene, options: Classifier, fair: bool | None) -> Learned:
    """With `fair` None, each judge decides by its own labels whether they are a fair sample."""
    known, folds = ~np.isnan(scene.truth), folds_of(scene.lots)
    unknown = np.flatnonzero(~known)
    sampled = np.sort(unknown[np.argsort(scene.lots[unknown])[:_MOST_STAND_INS]])
    strangers = cache(lambda: _unlike_the_known(scene, sampled, options.seed))
    arrays = {"known": scene.lots[known]}
    with progress.step("Learning from the known cases", FOLDS + 1) as advance:
        for without in range(FOLDS + 1):
            anomalies, normals = (
                np.flatnonzero((scene.truth == each) & (folds != without)) for each in (1, 0)
            )
            is_fair = looks_fair(len(anomalies), len(normals)) if fair is None else fair
            enough = len(normals) >= _FEWEST_FAIR_NORMALS if fair is None else fair
            # Unknown nodes stand in for normal ones in the trees. Where the labels cannot say how
            # common anomalies are, the rest of the sample helps to set the level.
            stand_ins = strangers() if enough and len(sampled) else sampled
            onlookers = sampled[:0] if is_fair else np.setdiff1d(sampled, stand_ins)
            kinds = anomalies, normals, stand_ins, onlookers
            sizes = [len(each) for each in kinds]
            # The judges of the folds are five of the six, and score only what is known already.
            thrift = 1 if without == ALL_FOLDS else 3
            chances = [*_chances(len(anomalies), len(normals), len(stand_ins), thrift), 0]
            # A judge that lacks a fold of the labels is shown as much less of the unknown.
            part = 1 if without == ALL_FOLDS else 1 - 1 / FOLDS
            weight = part * len(unknown) / max(len(sampled), 1)
            hidden = 0 if is_fair else 1 - options.known_share
            marks = Marks(
                np.repeat([True, False, False, False], sizes),
                np.repeat([1, 1, weight, weight], sizes),
                np.repeat([0, 0, hidden, hidden], sizes),
            )
            nodes = np.concatenate(kinds)
            rows = scene.rows(nodes, without, np.repeat(chances, sizes), learning=True)
            trees = options.trees // thrift
            judge = Judge.taught(rows, marks, scene.families, scene.signs, trees, options.seed)
            arrays |= _stored(judge, without)
            advance(1)
    recipe = scene.description.recipe
    arrays |= {f"recipe/{name}": array for name, array in recipe.arrays.items()}
    facts = {"recipe": recipe.facts, "fair": is_fair, "chance": chances[2]}
    return Learned(
        facts | {str(without): {} for without in range(FOLDS + 1)},
        arrays | {"stand_ins": scene.lots[stand_ins]},
    )


def hearings(scene: Scene, learned: Learned, nodes: Ints) -> Iterator[tuple[Ints, Judge, Rows]]:
    """These nodes in batches, each with the judge that knows nothing of their labels."""
    lots = pd.Series(scene.lots[nodes])
    judges = np.where(lots.isin(learned.arrays["known"]), folds_of(scene.lots[nodes]), ALL_FOLDS)
    chances = lots.isin(learned.arrays["stand_ins"]).to_numpy() * learned.facts["chance"]
    for without in np.unique(judges).tolist():
        judge = Judge.of(learned.part(str(without)).arrays, len(scene.families))
        own = np.flatnonzero(judges == without)
        for batch in np.array_split(own, len(own) // _ROWS_AT_ONCE + 1):
            yield nodes[batch], judge, scene.rows(nodes[batch], without, chances[batch])


def levelled(scene: Scene, learned: Learned, nodes: Ints, most: float) -> Learned:
    """With the last judge lowered until it expects `most` anomalies at most among these nodes.

    Cases that were closed long ago were busy for their time, and by now every node may have done
    as much.
    """
    sample = nodes[np.argsort(scene.lots[nodes])[:_MOST_STAND_INS]]
    found = [judge.probabilities(rows) for _, judge, rows in hearings(scene, learned, sample)]
    fall = excess(np.concatenate(found), most / len(nodes))
    judge = Judge.of(learned.part(str(ALL_FOLDS)).arrays, len(scene.families)).lowered(fall)
    return Learned(learned.facts, learned.arrays | _stored(judge, ALL_FOLDS))


def _stored(judge: Judge, without: int) -> dict[str, Array]:
    return {f"{without}/{name}": array for name, array in judge.arrays().items()}


def _chances(anomalies: int, normals: int, stand_ins: int, thrift: int) -> list[float]:
    """Undersampling: how likely a tree is to learn from a node of each of the three kinds."""
    most_anomalies = _MOST_ANOMALIES / thrift
    most = max(_NORMALS_FOR_FEW, _NORMALS_PER_ANOMALY * min(anomalies, most_anomalies))
    return [
        min(_CHANCE, most_anomalies / max(anomalies, 1)),
        min(_CHANCE, most / max(normals, 1)),
        min(_CHANCE_OF_A_STAND_IN, _NORMALS_FOR_FEW / max(stand_ins, 1)),
    ]


def _unlike_the_known(scene: Scene, unknown: Ints, seed: int) -> Ints:
    """The unknown nodes that resemble no known node of either class, and so count as normal.

    If the labels are a fair sample there are none. If they are verdicts on alerts, most nodes are.
    """
    known = np.flatnonzero(~np.isnan(scene.truth))
    nodes, sizes = np.append(known, unknown), (len(known), len(unknown))
    each_side = min(_SURVEY_ROWS, _CHANCE * min(sizes))
    chances = np.repeat(each_side / np.array(sizes), sizes)
    values, lots = scene.description.values[nodes], scene.lots[nodes]
    is_known: Bools = np.arange(len(nodes)) < len(known)
    pool = pool_of(scene.description.families, scene.signs, np.ptp(values, axis=0) > 0)
    forest = Forest.grown(values, Examples(lots, chances, is_known), pool, _SURVEY_TREES, seed)
    return unknown[forest.votes(values, lots, chances)[~is_known] < _LIKE_THE_KNOWN]

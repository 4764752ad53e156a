"""What each judge learns from, and which judge may score which node.

The last judge learns from every label, and scores the nodes that were not known. A known node is
scored by the judge of its fold, which has seen no label of that fold in any form.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.classifier.description import Description, describe
from graphad_neo4j.detectors.classifier.forest import Examples, Forest
from graphad_neo4j.detectors.classifier.judge import Judge, Rows, pool_of
from graphad_neo4j.detectors.classifier.lots import FOLDS, folds_of, lots_of
from graphad_neo4j.detectors.classifier.nearby import ALL_FOLDS, Nearby, nearby_labels
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned

ENOUGH_NORMALS = 20
"""With fewer known normal nodes than this, all unknown ones stand in for them."""
_MOST_STAND_INS = 10_000
_CHANCE = 0.7
_CHANCE_OF_A_STAND_IN = 0.5
# What a tree learns from, at most.
_MOST_ANOMALIES = 4000
_NORMALS_PER_ANOMALY = 4
_MOST_NORMALS_FOR_FEW = 1000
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
    def of(graph: Graph, signals: pd.DataFrame | None, recipe: Learned | None, seed: int) -> Scene:
        truth = np.full(graph.node_count, np.nan) if graph.truth is None else graph.truth
        lots = lots_of(graph.ids, seed)
        with progress.step("Describing the nodes"):
            description = describe(graph, signals, recipe)
            return Scene(truth, lots, description, nearby_labels(graph, truth, lots))

    @property
    def families(self) -> list[str]:
        return self.description.families + ["nearby"] * len(self.nearby.names)

    def rows(self, nodes: Ints, without: int, chances: Floats) -> Rows:
        nearby, own = self.nearby.values(nodes, without), self.description
        values = np.hstack([own.values[nodes], nearby])
        return Rows(values, nearby.any(axis=1), own.surprise[nodes], self.lots[nodes], chances)


def teach(scene: Scene, known_share: float, trees: int, seed: int) -> Learned:
    known = ~np.isnan(scene.truth)
    unknown = np.flatnonzero(~known)
    sampled = np.sort(unknown[np.argsort(scene.lots[unknown])[:_MOST_STAND_INS]])
    stands_for = len(unknown) / max(len(sampled), 1)
    surveyed = (scene.truth == 0).sum() >= ENOUGH_NORMALS and len(sampled)
    strangers = _unlike_the_known(scene, sampled, seed) if surveyed else sampled
    folds, arrays = folds_of(scene.lots), {"known": scene.lots[known]}
    with progress.step("Learning from the known cases", FOLDS + 1) as advance:
        for without in range(FOLDS + 1):
            anomalies, normals = (
                np.flatnonzero((scene.truth == each) & (folds != without)) for each in (1, 0)
            )
            enough = len(normals) >= ENOUGH_NORMALS
            stand_ins = strangers if enough else sampled
            nodes = np.concatenate([anomalies, normals, stand_ins])
            sizes = len(anomalies), len(normals), len(stand_ins)
            chances = np.repeat(_chances(*sizes), sizes)
            # Among stand-ins that nobody chose, a known anomaly speaks for the undiscovered too.
            share = 1 if enough else known_share
            part = 1 if without == ALL_FOLDS else 1 - 1 / FOLDS
            weights = np.repeat([1 / share, 1, stands_for * part], sizes)
            if len(nodes) == 0:
                nodes, chances, weights = np.zeros(1, int), np.zeros(1), np.zeros(1)
            judge = Judge.taught(
                scene.rows(nodes, without, chances),
                np.arange(len(nodes)) < len(anomalies),
                weights,
                scene.families,
                trees if without == ALL_FOLDS else max(trees // 3, 1),
                seed,
            )
            arrays |= {f"{without}/{name}": array for name, array in judge.arrays().items()}
            advance(1)
    arrays |= {"stand_ins": scene.lots[stand_ins], "chance": chances[-1:]}
    recipe = scene.description.recipe
    facts = {"recipe": recipe.facts} | {str(without): {} for without in range(FOLDS + 1)}
    return Learned(facts, arrays | {f"recipe/{k}": v for k, v in recipe.arrays.items()})


def hearings(scene: Scene, learned: Learned, nodes: Ints) -> Iterator[tuple[Ints, Judge, Rows]]:
    """These nodes in batches, each with the judge that knows nothing of their labels."""
    lots = pd.Series(scene.lots[nodes])
    judges = np.where(lots.isin(learned.arrays["known"]), folds_of(scene.lots[nodes]), ALL_FOLDS)
    chances = lots.isin(learned.arrays["stand_ins"]).to_numpy() * learned.arrays["chance"]
    for without in np.unique(judges).tolist():
        judge, own = Judge.of(learned.part(str(without)).arrays), np.flatnonzero(judges == without)
        for batch in np.array_split(own, len(own) // _ROWS_AT_ONCE + 1):
            yield nodes[batch], judge, scene.rows(nodes[batch], without, chances[batch])


def _chances(anomalies: int, normals: int, stand_ins: int) -> list[float]:
    """Undersampling: how likely a tree is to learn from a node of each of the three kinds."""
    most = max(_MOST_NORMALS_FOR_FEW, _NORMALS_PER_ANOMALY * min(anomalies, _MOST_ANOMALIES))
    return [
        min(_CHANCE, _MOST_ANOMALIES / max(anomalies, 1)),
        min(_CHANCE, most / max(normals, 1)),
        min(_CHANCE_OF_A_STAND_IN, _MOST_NORMALS_FOR_FEW / max(stand_ins, 1)),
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
    pool = pool_of(scene.description.families, np.ptp(values, axis=0) > 0)
    forest = Forest.grown(values, Examples(lots, chances, is_known), pool, _SURVEY_TREES, seed)
    return unknown[forest.votes(values, lots, chances)[~is_known] < _LIKE_THE_KNOWN]

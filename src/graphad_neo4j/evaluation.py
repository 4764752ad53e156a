"""Measuring every method against known cases that none of them has seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.classifier import Classifier
from graphad_neo4j.errors import InputError
from graphad_neo4j.evaluation_measures import measured
from graphad_neo4j.evaluation_splits import Evaluating
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import encode
from graphad_neo4j.method import DEFAULT_SEED, Method
from graphad_neo4j.pipeline import Analysis, configured
from graphad_neo4j.wording import counted


def evaluate(graph: Graph, methods: str | Sequence[str] = (), **options: Any) -> pd.DataFrame:
    """ROC AUC, average precision and recall at k, with 95% intervals, by method and baseline.

    The options are `split`, `test_share`, `split_at` and `k`, and those of `analyze`. The table's
    `attrs` say what was tested: `split`, `anomalies`, `normals`, `k` and `notes`.
    """
    own = {name: options.pop(name) for name in Evaluating.model_fields if name in options}
    method = configured([methods] if isinstance(methods, str) else methods, options)
    return evaluation(graph, method, Evaluating(**own))


def evaluation(graph: Graph, method: Method, evaluating: Evaluating) -> pd.DataFrame:
    truth = _truth(graph)
    if isinstance(method, Grammar):
        raise InputError("The grammar gives no score to evaluate. Choose a method that does.")
    parts = method.methods if isinstance(method, Analysis) else [method]
    seed, notes = getattr(method, "seed", DEFAULT_SEED), []
    learns = any(isinstance(each, Classifier) for each in parts)
    split = evaluating.split_of(graph, truth, seed, learns=learns)
    if not (truth == 0).any():
        tested = split.held_out
        notes.append("No node is known to be normal, so the unknown ones count as normal.")
    else:
        tested = split.held_out & ~np.isnan(truth)
    anomalous = truth[tested] == 1
    if anomalous.all() or not anomalous.any():
        lacking = "known anomaly" if not anomalous.any() else "normal node"
        raise InputError(f"There is no {lacking} among {split.how}, so nothing can be measured.")
    if isinstance(method, Classifier) and not (truth[~split.held_out] == 1).any():
        raise InputError(
            f"All known anomalies are among {split.how}, so none is left to learn from."
        )

    # Stored verdicts would give the tested labels away.
    blind = replace(graph, truth=np.where(split.held_out, np.nan, truth), stored_cases=None)
    if split.known_at is not None:
        parts = [_knowing_only(each, split.known_at) for each in parts]
    tried = _for_scores(method, parts, blind) if isinstance(method, Analysis) else parts[0]
    result = tried.model_copy().fit(blind).result_
    if learns and "probability" not in result.nodes:
        notes.append("The classifier is left out: the other part has too few known anomalies.")

    columns = {"combined score": "score", Classifier.name: "probability"}
    columns |= {each.name: f"{each.name}_score" for each in parts if each.name not in columns}
    scores = {
        name: result.nodes[it].to_numpy() for name, it in columns.items() if it in result.nodes
    }
    k = min(evaluating.k or int(anomalous.sum()), len(anomalous))
    rows = {
        name: measured(score[tested], anomalous, k, seed)
        for name, score in (scores | _baselines(graph)).items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    table.attrs = {
        "split": split.how,
        "anomalies": int(anomalous.sum()),
        "normals": int((~anomalous).sum()),
        "k": k,
        "notes": [*result.notes, *notes],
    }
    return table


def in_words(table: pd.DataFrame) -> str:
    """What an evaluation was tested on."""
    anomalies, normals = table.attrs["anomalies"], table.attrs["normals"]
    return (
        f"Tested on {table.attrs['split']}: {counted(anomalies, 'anomaly', 'anomalies')} and "
        f"{counted(normals, 'normal node')}. Chance gives ROC AUC 0.5 and average precision "
        f"{anomalies / (anomalies + normals):.2g}."
    )


def _truth(graph: Graph) -> Floats:
    if not isinstance(graph, Graph):
        raise InputError(f"Expected a Graph, not {type(graph).__name__}.")
    if graph.truth is None or not (graph.truth == 1).any():
        raise InputError(
            "An evaluation needs known anomalies. Name a property that is true for them with "
            "--truth (truth=)."
        )
    return graph.truth


def _knowing_only(method: Method, known_at: float | str) -> Method:
    if not isinstance(method, Classifier):
        return method
    if method.known_at is not None:
        raise InputError("A split by time sets 'known_at'. Give the time as 'split_at' instead.")
    return method.model_copy(update={"known_at": known_at})


def _for_scores(analysis: Analysis, parts: list[Method], graph: Graph) -> Analysis:
    """Without the grammar, which changes no score, and `fine`, which holds labels."""
    suited = analysis.model_copy(update={"methods": parts})._methods_for(graph, None)
    methods = {each.name: each for each in suited if not isinstance(each, Grammar)}
    emphasis = {name: factor for name, factor in analysis.emphasis.items() if name in methods}
    changes = {"methods": list(methods.values()), "emphasis": emphasis, "fine": []}
    return analysis.model_copy(update=changes)


def _baselines(graph: Graph) -> dict[str, Floats]:
    """Planted anomalies often show in these alone, so a method has to beat them."""
    features = encode(graph).matrix
    return {
        "degree baseline": graph.undirected.degrees.astype(float),
        "feature norm baseline": np.sqrt((features * features).sum(axis=1)),
    }

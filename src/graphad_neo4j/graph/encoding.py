"""From properties as they are to one matrix, by a recipe that is recorded and can be reapplied."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph import scaling
from graphad_neo4j.graph.feature_parts import Matrix, Part, parts_of
from graphad_neo4j.graph.model import Feature, Graph
from graphad_neo4j.wording import counted, listed

Recipe: TypeAlias = dict[str, Any]
"""How one part of one feature is encoded, as plain JSON values."""

_MOST_LEVELS = 4096
_SPARSE_BELOW = 0.25
# However wide a feature is, it weighs no more than this many single numbers.
_MOST_VARIANCE = 4.0


@dataclass(frozen=True)
class Encoded:
    matrix: Matrix
    """A float32 row per node; sparse where that is smaller."""
    names: list[str]
    """One per column, such as `age`, `position[0]` or `city=Paris`."""
    subjects: list[str]
    """What each column is about: its name, except that a category's columns share one."""
    record: dict[str, Any]
    """Plain JSON values. Pass it to `encode` to treat another graph alike."""
    notes: list[str]


def encode(graph: Graph, record: dict[str, Any] | None = None) -> Encoded:
    """Encode the graph's features, or structural ones if it has none; by `record` if given."""
    notes: list[str] = []
    structural = not graph.features if record is None else record["structural"]
    features = features_of(graph, structural)
    if structural:
        why = "The model has no features" if graph.features else "No features were given"
        notes.append(f"{why}, so structural ones are used: {listed([*features])}.")
    if record is None:
        parts = [part for name in sorted(features) for part in parts_of(name, features[name])]
        if not parts:
            raise InputError(
                f"No node has a finite value of {listed([*features], 'or')}. Choose other "
                "features, or none."
            )
        recipes = [_recipe(part, graph) for part in parts]
    else:
        recipes = [dict(recipe) for recipe in record["parts"]]
        if structural and (lacking := {each["feature"] for each in recipes} - features.keys()):
            raise InputError(
                f"The model needs each node's {listed(sorted(lacking))}. Read this graph with "
                "the same weight and direction as the one it was fitted on."
            )
        parts = _parts_for(recipes, features)

    blocks, names, subjects = [], [], []
    for part, recipe in zip(parts, recipes, strict=True):
        values = _scaled(part, recipe, graph, notes)
        if record is None:
            variance = _variance(values)
            recipe["weight"] = min(1.0, (_MOST_VARIANCE / variance) ** 0.5) if variance else 1.0
            if not variance and not structural and _is_alone(part, parts):
                notes.append(f"Feature '{part.feature}' says nothing: {_why_empty(part)}.")
        values *= np.float32(recipe["weight"])
        blocks.append(_filled(values, part.nodes, graph))
        own_names = _names(part, recipe)
        names += own_names
        subjects += [part.feature] * len(own_names) if part.kind == "text" else own_names
    if not structural:
        notes += _missing_notes(graph, parts, [*features] if record is None else [])
    record = {"structural": structural, "parts": recipes}
    return Encoded(_joined(blocks, graph.node_count), names, subjects, record, notes)


def features_of(graph: Graph, structural: bool) -> dict[str, Feature]:
    if not structural:
        return graph.features
    from graphad_neo4j.graph.structural_features import structural_features

    return structural_features(graph)


def _recipe(part: Part, graph: Graph) -> Recipe:
    recipe: Recipe = {"feature": part.feature, "kind": part.kind, "width": part.values.shape[1]}
    if part.levels is not None:
        counts = np.asarray(part.values.sum(axis=0))
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
        levels = part.levels[np.sort(commonest[counts[commonest] > 1])].tolist()
        return recipe | {"width": len(levels) + 1, "levels": levels}
    if part.kind == "vector" and _nonzeros(part.values) < _SPARSE_BELOW * np.prod(
        part.values.shape
    ):
        return recipe | {"typical": scaling.fit_sparse_scale(_sparse(part.values)).tolist()}
    values = dense(part.values)
    scales = {
        label: [list(scaling.fit_scale(column)) for column in values[rows].T]
        for label, rows in _rows_by_label(part, graph).items()
    }
    return recipe | {"scales": scales}


def _parts_for(recipes: list[Recipe], features: dict[str, Feature]) -> list[Part]:
    """The part of the new features that each recipe is for."""
    parts = []
    for name in dict.fromkeys(recipe["feature"] for recipe in recipes):
        if name not in features:
            raise InputError(
                f"The model was fitted with feature '{name}', which this graph lacks. Add it with "
                f"--feature (features=). {suggestion(name, features) if features else ''}".strip()
            )
        wanted = {recipe["kind"]: recipe for recipe in recipes if recipe["feature"] == name}
        found = {part.kind: part for part in parts_of(name, features[name], "list" in wanted)}
        if found and not found.keys() & wanted.keys():
            raise InputError(
                f"Feature '{name}' holds values of kind {listed([*found])}, but the model was "
                f"fitted on {listed([*wanted])}."
            )
        for kind, recipe in wanted.items():
            nothing = Part(name, kind, np.arange(0), np.empty((0, recipe["width"])))
            part = found.get(kind, nothing)
            if kind == "vector" and part.values.shape[1] != recipe["width"]:
                raise InputError(
                    f"Feature '{name}' has {counted(part.values.shape[1], 'number')} per node, but "
                    f"the model was fitted on {recipe['width']:,}."
                )
            parts.append(part)
    return parts


def _scaled(part: Part, recipe: Recipe, graph: Graph, notes: list[str]) -> Matrix:
    """A float32 row for each of the part's nodes."""
    if "typical" in recipe:
        typical = np.array(recipe["typical"])
        return scaling.apply_sparse_scale(_sparse(part.values), typical)
    if part.levels is not None:
        # Rare and unseen levels share the last column.
        columns = pd.Index(recipe["levels"], dtype=str).get_indexer(part.levels) % recipe["width"]
        chosen = sparse.eye_array(recipe["width"], format="csr")[columns]
        marks: csr_array = ((part.values @ chosen).sign() * scaling.MARK).astype(np.float32)
        return marks
    values, scaled = dense(part.values), np.zeros(part.values.shape, np.float32)
    for label, rows in _rows_by_label(part, graph).items():
        if label not in recipe["scales"]:
            notes.append(
                f"The model has not seen feature '{part.feature}' on label '{label}', and ignores "
                "it there."
            )
        for column, scale in enumerate(recipe["scales"].get(label, [])):
            scaled[rows, column] = scaling.Scale(*scale).apply(values[rows, column])
    return np.nan_to_num(scaled, copy=False)


def _filled(values: Matrix, nodes: Ints, graph: Graph) -> Matrix:
    """A row for every node. A gap takes the mean of the neighbours of its own kind, or else 0."""
    count = graph.node_count
    if len(nodes) == count:
        return values
    row_of = np.full(count, -1)
    row_of[nodes] = np.arange(len(nodes))
    links, labels = graph.undirected, graph.labels.codes
    gaps, donors = np.repeat(np.arange(count), links.degrees), links.indices
    useful = (row_of[gaps] < 0) & (row_of[donors] >= 0) & (labels[gaps] == labels[donors])
    takers, donors = np.append(nodes, gaps[useful]), np.append(nodes, donors[useful])
    shares = (1 / np.bincount(takers)[takers]).astype(np.float32)
    filled: Matrix = csr_array((shares, (takers, row_of[donors])), (count, len(nodes))) @ values
    return filled


def _missing_notes(graph: Graph, parts: list[Part], given: list[str]) -> list[str]:
    wanted = {*given, *(part.feature for part in parts)}
    notes = [
        f"Feature '{name}' is left out: it has no finite value."
        for name in sorted(wanted - {part.feature for part in parts if len(part.nodes)})
    ]
    labels = graph.labels.codes
    for name in dict.fromkeys(part.feature for part in parts):
        own = [part for part in parts if part.feature == name]
        complete: Bools = np.zeros(graph.node_count, bool)
        expected = np.zeros(len(graph.labels.categories), bool)
        for part in own:
            expected[labels[part.nodes]] = True
            values = part.values
            complete[part.nodes] = isinstance(values, csr_array) or (
                part.kind == "list" or ~np.isnan(values).any(axis=1)
            )
        if gaps := int((expected[labels] & ~complete).sum()):
            notes.append(
                f"Feature '{name}' is missing or unusable on {counted(gaps, 'node')}, and was "
                "filled in from similar nodes."
            )
        if len(own) > 1:
            kinds = listed([part.kind for part in own])
            notes.append(f"Feature '{name}' mixes kinds of value ({kinds}); each is kept apart.")
    return notes


def _is_alone(part: Part, parts: list[Part]) -> bool:
    return sum(other.feature == part.feature for other in parts) == 1


def _why_empty(part: Part) -> str:
    if part.levels is not None and len(part.levels) > 1:
        return "no two nodes share a value"
    return "nodes of one kind all have the same value"


def _names(part: Part, recipe: Recipe) -> list[str]:
    if "levels" in recipe:
        return [f"{part.feature}={level}" for level in [*recipe["levels"], "(rare)"]]
    return part.names


def _rows_by_label(part: Part, graph: Graph) -> dict[str, Ints]:
    codes = graph.labels.codes[part.nodes]
    return {
        graph.labels.categories[code]: np.flatnonzero(codes == code)
        for code in np.flatnonzero(np.bincount(codes)).tolist()
    }


def _variance(values: Matrix) -> float:
    """Summed over the columns."""
    values = values.astype(np.float64) if isinstance(values, csr_array) else values
    squares = (values * values).sum(dtype=np.float64) / values.shape[0]
    means: Floats = values.sum(axis=0, dtype=np.float64) / values.shape[0]
    variance = float(squares - means @ means)
    return variance if variance > 1e-9 * squares else 0.0


def _joined(blocks: list[Matrix], count: int) -> Matrix:
    width = sum(block.shape[1] for block in blocks)
    if sum(map(_nonzeros, blocks)) < _SPARSE_BELOW * count * width:
        return csr_array(sparse.hstack([csr_array(block) for block in blocks], format="csr"))
    return np.hstack([np.empty((count, 0), np.float32), *map(dense, blocks)])


def _nonzeros(values: Matrix) -> int:
    return values.nnz if isinstance(values, csr_array) else int(np.count_nonzero(values))


def _sparse(values: Matrix) -> csr_array:
    if isinstance(values, csr_array):
        return values
    finite: Any = np.nan_to_num(values)
    return csr_array(finite).astype(np.float64)


def dense(values: Matrix) -> Floats:
    return values.toarray() if isinstance(values, csr_array) else values

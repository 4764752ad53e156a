"""All that is known of a node without any label, as one row of numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.classifier.measures import measures
from graphad_neo4j.detectors.classifier.neighbours import directions, largest_over, mean_over
from graphad_neo4j.detectors.classifier.past import clock
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import dense, encode
from graphad_neo4j.model_file import Learned
from graphad_neo4j.wording import listed

_MOST_FEATURES = 256
_MOST_FEATURES_SPREAD = 64
_MIXES = 24
_ROWS_FOR_MIXES = 20_000
_MOST_TYPES = 6
_MOST_LABELS = 16
_FAR_STEPS = 6
_SURPRISE = "_surprise"


class Block(NamedTuple):
    """Columns of one family, which together are tried about as often as those of another."""

    family: str
    names: list[str]
    values: Floats


@dataclass(frozen=True)
class Description:
    values: Floats
    names: list[str]
    families: list[str]
    shown: dict[str, Any]
    """By name, the values that mean something to a reader as they are."""
    marks: set[str]
    """The names of the columns that stand for a category or a tag."""
    surprise: Floats
    """The detectors' highest, or zeros without them."""
    recipe: Learned
    """Pass it to `describe` to treat another graph alike."""
    notes: list[str]


def describe(graph: Graph, signals: pd.DataFrame | None, recipe: Learned | None) -> Description:
    facts = _choices(graph, signals) if recipe is None else dict(recipe.facts)
    if lacking := [name for name, has in _abilities(graph).items() if facts[name] and not has]:
        raise InputError(
            f"The classifier was fitted with {listed(lacking)}, which this graph lacks. Read it "
            "with the same options."
        )
    arrays = {} if recipe is None else dict(recipe.arrays)
    own = list(measures(graph, facts["types"], facts["amount"], facts["period"]))
    scaled = np.column_stack([np.arcsinh(each.values / each.unit) for each in own])
    names, spreading = [each.name for each in own], [each.spreads for each in own]
    kinds = np.equal.outer(np.asarray(graph.labels), np.array(facts["labels"], object))
    blocks = [
        Block("own", names, scaled),
        Block("own", [f"label={each}" for each in facts["labels"]], kinds),
        *_around_structure(graph, np.compress(spreading, names).tolist(), scaled[:, spreading]),
    ]
    notes: list[str] = []
    if facts["encoding"] is not None:
        encoded = encode(graph, facts["encoding"] or None)
        facts["encoding"], notes = encoded.record, encoded.notes
        features, summary = _narrowed(encoded.matrix, encoded.names, arrays)
        blocks += [features, *_around_features(graph, summary, facts["types"])]
    given = pd.DataFrame(index=graph.ids) if signals is None else signals
    # Coarse, so that the last digits of a detector's arithmetic decide no cut.
    surprises = given.reindex(columns=facts["signals"]).fillna(0).to_numpy(float).clip(0).round(1)
    detectors = [f"{each.removesuffix(_SURPRISE)} score" for each in facts["signals"]]
    blocks.append(Block("detectors", detectors, np.arcsinh(surprises)))

    values = np.concatenate([each.values for each in blocks], axis=1, dtype=np.float32)
    names = [name for each in blocks for name in each.names]
    if facts.setdefault("names", names) != names:
        raise InputError(
            "The classifier was fitted on a graph with another weight or direction. Read this one "
            "with the same options."
        )
    shown = {name: each for name, each in graph.features.items() if isinstance(each, pd.Series)}
    categories = tuple(f"{name}=" for name in (*graph.features, "label"))
    plain = [name for each in blocks if each.family in ("own", "features") for name in each.names]
    return Description(
        values,
        names,
        [each.family for each in blocks for _ in each.names],
        shown | {each.name: pd.Series(each.values) for each in own},
        {name for name in plain if name.startswith(categories)},
        surprises.max(axis=1, initial=0),
        Learned(facts, arrays),
        notes,
    )


def _abilities(graph: Graph) -> dict[str, bool]:
    return {"weights": graph.weight is not None, "times": graph.time is not None}


def _choices(graph: Graph, signals: pd.DataFrame | None) -> dict[str, Any]:
    times = clock(graph)
    times = times[~np.isnan(times)]
    weights = np.empty(0) if graph.weight is None else graph.weight[graph.weight > 0]
    return _abilities(graph) | {
        "types": _commonest(graph.types, _MOST_TYPES),
        "labels": _commonest(graph.labels, _MOST_LABELS),
        "amount": float(np.median(weights)) if len(weights) else 0.0,
        "period": float(np.ptp(times)) / 1000 if len(times) else 0.0,
        "encoding": {} if graph.features else None,
        "signals": [] if signals is None else [*signals.filter(regex=f"{_SURPRISE}$")],
    }


def _commonest(kinds: pd.Categorical, most: int) -> list[str]:
    """None if all are of one kind, since that tells nothing."""
    counts = kinds.value_counts().nlargest(most)
    return counts.index.tolist() if len(counts) > 1 else []


def _narrowed(matrix: Any, names: list[str], arrays: dict[str, Any]) -> tuple[Block, Block]:
    """The columns that vary most; and them or, of many, their principal components."""
    if len(names) <= _MOST_FEATURES_SPREAD:
        return (features := Block("features", names, dense(matrix))), features
    if "mixes" not in arrays:
        from sklearn.decomposition import TruncatedSVD

        sample = matrix[:: matrix.shape[0] // _ROWS_FOR_MIXES + 1]
        variance = (sample * sample).mean(axis=0) - sample.mean(axis=0) ** 2
        arrays["kept"] = np.sort(np.argsort(-variance, kind="stable")[:_MOST_FEATURES])
        arrays["mixes"] = TruncatedSVD(_MIXES, random_state=0).fit(sample).components_
    leading = np.abs(arrays["mixes"]).argmax(axis=1)
    mixes = Block(
        "features", [f"a mix led by {names[each]}" for each in leading], matrix @ arrays["mixes"].T
    )
    values = np.hstack([dense(matrix[:, arrays["kept"]]), mixes.values])
    return Block(
        "features", [*(names[each] for each in arrays["kept"]), *mixes.names], values
    ), mixes


def _named(family: str, form: str, names: list[str], values: Floats) -> Block:
    return Block(family, [form.replace("{}", name, 1) for name in names], values)


def _around_structure(graph: Graph, names: list[str], values: Floats) -> Iterator[Block]:
    links = graph.undirected
    near = mean_over(links, values)
    yield _named("around", "{} of its neighbours", names, near)
    yield _named("around", "{} compared with its neighbours", names, values - near)
    yield _named("around", "{} of its highest neighbour", names, largest_over(links, values))
    yield _named("around", "{} of its lowest neighbour", names, -largest_over(links, -values))
    far = mean_over(links, near)
    yield _named("around", "{} two steps away", names, far)
    for _ in range(_FAR_STEPS):
        far = (far + mean_over(links, far)) / 2
    yield _named("around", "{} in its region", names, far)
    for who, first, back in directions(graph):
        near = mean_over(first, values)
        yield _named("around", f"{{}} of its {who}", names, near)
        yield _named("around", f"{{}} of its {who}' {who}", names, mean_over(first, near))
        shared = mean_over(first, mean_over(back, values))
        yield _named("around", f"{{}} of nodes that share its {who}", names, shared)


def _around_features(graph: Graph, features: Block, types: list[str]) -> Iterator[Block]:
    family, links, names, values = "features around", graph.undirected, *features[1:]
    near = mean_over(links, values)
    yield _named(family, "{} of its neighbours", names, near)
    yield _named(family, "{} compared with its neighbours", names, values - near)
    yield _named(family, "{} two steps away", names, mean_over(links, near))
    spread = np.sqrt(np.maximum(mean_over(links, values**2) - near**2, 0) + 1e-2)
    yield _named(family, "variation in {} among its neighbours", names, spread)
    for who, first, _ in directions(graph):
        yield _named(family, f"{{}} of its {who}", names, mean_over(first, values))
    for name in types:
        layer = graph.keep_relationships(np.asarray(graph.types == name)).undirected
        yield _named(family, f"{{}} of its neighbours by {name}", names, mean_over(layer, values))
    length, near_length = (np.linalg.norm(each, axis=1) for each in (values, near))
    signs = {
        "oddness of its features": np.log1p(length),
        "distance from its neighbours' features": np.log1p(np.linalg.norm(values - near, axis=1)),
        "likeness to its neighbours": (values * near).sum(axis=1) / (length * near_length + 1e-6),
    }
    yield Block("own", list(signs), np.column_stack(list(signs.values())))

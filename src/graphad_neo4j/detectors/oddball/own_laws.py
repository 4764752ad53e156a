"""The user's own laws: the values of the two quantities that each one names."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats
from graphad_neo4j.detectors.oddball.egonets import Egonets
from graphad_neo4j.detectors.oddball.layers import Layer
from graphad_neo4j.detectors.oddball.links import Flows
from graphad_neo4j.errors import InputError, suggestion


def quantities(law: str, layer: Layer, egonets: Egonets) -> tuple[Floats, Floats]:
    """x and y of the law `y~x`, NaN where a node has no value."""
    measured: dict[str, Callable[[], Floats]] = {
        "ego_neighbors": lambda: egonets.neighbors,
        "ego_edges": lambda: egonets.edges,
        "ego_weight": lambda: egonets.weight,
        "ego_eigenvalue": lambda: egonets.eigenvalue,
        "ego_rank_slope": lambda: egonets.rank_slope,
        "ego_cycles": lambda: layer.cycles,
    }
    features = layer.graph.features

    def values(name: str) -> Floats:
        if name in measured:
            return measured[name]()
        if name in Flows._fields:
            return layer.flows[Flows._fields.index(name)]
        if name not in features:
            raise InputError(
                f"Law '{law}' names '{name}', which is neither an egonet measure nor a node "
                "property read with --feature (features=). "
                + suggestion(name, [*measured, *Flows._fields, *features])
            )
        feature = features[name]
        if isinstance(feature, pd.Series):
            feature = feature.convert_dtypes()
        if not isinstance(feature, pd.Series) or not pd.api.types.is_numeric_dtype(feature):
            raise InputError(f"Law '{law}' needs one number per node, which '{name}' is not.")
        return feature.to_numpy(np.float64, na_value=np.nan)

    y, x = law.split("~")
    return values(x), values(y)

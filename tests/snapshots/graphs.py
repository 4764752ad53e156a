import numpy as np
import pandas as pd
from hypothesis import strategies as st

import graphad_neo4j as ga
from benchmarks.histories import DAY, START


def graph_of(edges, nodes=None, **options):
    named = {name: name for name in ("time", "weight", "type") if name in edges}
    return ga.Graph.from_pandas(edges, nodes, **named | options)


@st.composite
def ragged_histories(draw, days=84):
    """Sparse or dense, with gaps, self-loops and types, and nodes and types that come late."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    count, nodes = draw(st.sampled_from([30, 300, 1500])), draw(st.sampled_from([6, 60, 400]))
    when = random.random(count) ** draw(st.sampled_from([0.5, 1, 2]))
    ends = (random.random((2, count)) * nodes * (0.3 + when)).astype(int)
    ids = random.permutation(2 * nodes).astype(str)
    types = np.array(["PAID", "SENT", "ASKED"])[: draw(st.integers(1, 3))]
    return pd.DataFrame(
        {
            "source": ids[ends[0]],
            "target": ids[ends[1]],
            "type": types[(random.random(count) * when * len(types)).astype(int)],
            "weight": random.pareto(1.5, count).round(2),
            "time": (START + DAY * days * pd.Series(when)).dt.floor("s"),
        }
    )

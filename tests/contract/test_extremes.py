"""Shapes on which a quadratic step would take gigabytes, or never end."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

_EVERY_METHOD = """
import resource, sys
import numpy as np, pandas as pd
import graphad_neo4j as ga

shape, size = sys.argv[1], int(sys.argv[2])
random = np.random.default_rng(0)
target = np.arange(1, size + 1)
edges = pd.DataFrame({"source": target - 1 if shape == "path" else 0, "target": target})
edges["amount"] = random.lognormal(3, 1, size)
edges["at"] = pd.Timestamp("2024") + pd.to_timedelta(random.uniform(0, 90, size), "D")
graph = ga.Graph.from_pandas(edges, weight="amount", time="at")
nodes = ga.analyze(graph, epochs=2).nodes
assert np.isfinite(nodes.filter(regex="score$").to_numpy(float)).all()
assert nodes["ego_neighbors"].max() == (2 if shape == "path" else size)
assert np.isfinite(ga.Snapshots().fit(graph).result_.snapshots["score"]).all()
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


@pytest.mark.parametrize(("shape", "size"), [("path", 400_000), ("hub", 100_000)])
def test_memory_stays_linear(shape, size):
    command = [sys.executable, "-c", _EVERY_METHOD, shape, str(size)]
    peak = int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert peak < 1.5e9 + 4000 * size

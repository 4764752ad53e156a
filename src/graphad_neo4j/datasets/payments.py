"""A generated payment network, with laundering planted in it and the truth kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.datasets.everyday import live
from graphad_neo4j.datasets.ledger import Ledger
from graphad_neo4j.datasets.population import node_table, populate
from graphad_neo4j.datasets.shapes import LAUNDERING, LOOK_ALIKES, Shape
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph

_FEWEST_ACCOUNTS = 200
_ACCOUNTS_PER_SET_OF_SHAPES = 1000


@dataclass(frozen=True, repr=False, eq=False)
class PaymentNetwork:
    nodes: pd.DataFrame
    """`id`, `label`, `name`, `city`, `age`, `balance` and `is_fraud`."""
    edges: pd.DataFrame
    """`source`, `target`, `type`, `amount` and `time`, in order of time."""
    planted: pd.DataFrame
    """One row per laundering scheme: its `shape`, and the ids of its `members`."""
    decoys: pd.DataFrame
    """The innocent look-alikes, in the same form."""

    def graph(self, **options: Any) -> Graph:
        """The whole network. Takes options of `Graph.from_pandas`, such as `truth="is_fraud"`."""
        chosen = {
            "label": "label",
            "type": "type",
            "weight": "amount",
            "time": "time",
            "features": ["age", "balance", "city"],
        }
        return Graph.from_pandas(self.edges, self.nodes, **(chosen | options))

    def matches(self, found: Iterable[Iterable[str]]) -> Bools:
        """A row per planted shape and a column per set of ids: whether each has half the other."""
        sets = [set(members) for members in found]
        shared = [
            [2 * len(each & set(shape)) >= max(len(each), len(shape)) for each in sets]
            for shape in self.planted["members"]
        ]
        return np.array(shared, bool)

    def __repr__(self) -> str:
        return (
            f"<PaymentNetwork of {len(self.nodes):,} nodes and {len(self.edges):,} payments, "
            f"with {len(self.planted):,} planted shapes>"
        )


def payment_network(accounts: int = 2000, seed: int = 0, laundering: bool = True) -> PaymentNetwork:
    """Three months of payments among so many accounts, and their employers and shops.

    Without `laundering` nothing is planted, and the innocent look-alikes stay.
    """
    if not isinstance(accounts, int | np.integer) or not isinstance(seed, int | np.integer):
        raise InputError(f"accounts and seed must be whole numbers, not {accounts!r} and {seed!r}.")
    if accounts < _FEWEST_ACCOUNTS:
        raise InputError(
            f"A payment network needs at least {_FEWEST_ACCOUNTS} accounts to hold one of each "
            f"shape, not {accounts}."
        )
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    rng = np.random.default_rng(seed)
    people = populate(accounts, rng)
    nodes = node_table(people, rng)
    ledger = Ledger(rng)
    live(ledger, people)

    ids = nodes["id"].to_numpy()
    copies = max(1, round(accounts / _ACCOUNTS_PER_SET_OF_SHAPES))
    unused = rng.permutation(people.accounts)

    def plant(shapes: dict[str, Shape]) -> pd.DataFrame:
        nonlocal unused
        rows = []
        for name, shape in shapes.items():
            for size in rng.integers(shape.fewest, shape.most + 1, copies):
                members: Ints = unused[:size]
                unused = unused[size:]
                shape.make(ledger, members)
                rows.append((name, ids[members].tolist()))
        return pd.DataFrame(rows, columns=["shape", "members"])

    planted, decoys = plant(LAUNDERING if laundering else {}), plant(LOOK_ALIKES)
    nodes["is_fraud"] = nodes["id"].isin(planted["members"].explode())
    edges = ledger.table(nodes["id"])
    return PaymentNetwork(nodes.sort_values("id", ignore_index=True), edges, planted, decoys)

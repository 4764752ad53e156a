"""`connect()`, and all that can be done with a database."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import neo4j
import pandas as pd

from graphad_neo4j.errors import InputError
from graphad_neo4j.explanation import Explanation
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.result import Result
from graphad_neo4j.store.bolt import BoltConnection
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.credentials import find_credentials
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.runs import DEFAULT_PREFIX, runs_table
from graphad_neo4j.store.stored import StoredResults
from graphad_neo4j.store.verdicts import Verdict, record_verdict
from graphad_neo4j.store.write_plan import Writing

# Imported where they are used, so that a query does not wait for the detectors to load.
if TYPE_CHECKING:
    from graphad_neo4j.store.clear import ClearSummary
    from graphad_neo4j.store.inspection import Inspection
    from graphad_neo4j.store.load import LoadSummary
    from graphad_neo4j.store.write import WriteSummary

DEFAULT_CONCURRENCY = 2


class Database:
    """One Neo4j database. Get it from `connect()`."""

    def __init__(self, connection: BoltConnection, *, owns_driver: bool) -> None:
        self.connection = connection
        self._owns_driver = owns_driver

    def inspect(self) -> Inspection:
        """The labels, types and properties that there are, from counts and a sample."""
        from graphad_neo4j.store.inspection import inspect

        return inspect(Catalog(self.connection))

    def read(self, *, prefix: str = DEFAULT_PREFIX, **projection: Any) -> Graph:
        """Read a subgraph, and the verdicts under `prefix`. Other options are `Projection`'s."""
        from graphad_neo4j.store.read import read_graph

        Writing(prefix=prefix)  # checks its spelling
        return read_graph(self.connection, Projection(**projection), prefix=prefix)

    def write(self, result: Result, **options: Any) -> WriteSummary:
        """Store a result on the nodes that it was read from. The options are those of `Writing`."""
        from graphad_neo4j.store.write import write_result

        if not isinstance(result, Result):
            raise InputError(f"Expected a Result, not {type(result).__name__}. Try model.result_.")
        return write_result(self.connection, result, Writing(**options))

    def query(self, name: str, /, prefix: str = DEFAULT_PREFIX, **parameters: Any) -> pd.DataFrame:
        """Run a packaged template on the stored results."""
        return StoredResults(self.connection, prefix).query(name, parameters)

    def explain(
        self, node_id: Hashable, prefix: str = DEFAULT_PREFIX, *, up: int = 0
    ) -> Explanation:
        """Explain one node from the stored results, `up` rules outwards from its own."""
        return StoredResults(self.connection, prefix).explain(node_id, up)

    def report(self, path: str | Path, prefix: str = DEFAULT_PREFIX) -> None:
        """Write the stored cases, with their verdicts, as one HTML file that works offline."""
        from graphad_neo4j.store.reporting import StoredSource
        from graphad_neo4j.views.report import write_report

        write_report(StoredSource(self.connection, prefix), path)

    def verdict(
        self,
        case_id: str,
        verdict: str,
        *,
        by: str | None = None,
        note: str = "",
        prefix: str = DEFAULT_PREFIX,
    ) -> Verdict:
        """Mark a case as confirmed, dismissed or reopened. `by` defaults to your login name."""
        return record_verdict(self.connection, prefix, case_id, verdict, by, note)

    def runs(self) -> pd.DataFrame:
        """Every run that wrote to this database, newest first."""
        return runs_table(self.connection)

    def clear(self, prefix: str = DEFAULT_PREFIX, *, verdicts: bool = False) -> ClearSummary:
        """Remove all that was written under a prefix. Judged cases stay, unless `verdicts`."""
        from graphad_neo4j.store.clear import clear_results

        return clear_results(self.connection, prefix, verdicts=verdicts)

    def load(
        self,
        edges: pd.DataFrame,
        nodes: pd.DataFrame | None = None,
        *,
        default_label: str = "Node",
        default_type: str = "LINK",
        **columns: Any,
    ) -> LoadSummary:
        """Create nodes and relationships from tables, as `Graph.from_pandas` takes them."""
        from graphad_neo4j.store.load import load_tables

        selection = TableSelection(**columns)
        return load_tables(self.connection, edges, nodes, selection, default_label, default_type)

    def close(self) -> None:
        if self._owns_driver:
            self.connection.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Database '{self.connection.database}'>"


def connect(
    uri: str | None = None,
    auth: Any = None,
    *,
    database: str | None = None,
    env_file: str | Path | None = None,
    driver: neo4j.Driver | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    **driver_options: Any,
) -> Database:
    """Connect by `uri` and `auth`, a credentials file, the NEO4J_* variables or your own driver.

    With none of them, to the server of `graphad local start`. `concurrency` is the most
    transactions at a time. Other options go to the driver, such as `trusted_certificates`.
    """
    if concurrency < 1:
        raise InputError(f"'concurrency' must be at least 1, but is {concurrency}.")
    if driver is None:
        credentials = find_credentials(uri, auth, database, env_file)
        return Database(
            BoltConnection.open(credentials, concurrency, driver_options), owns_driver=True
        )
    if uri or auth or env_file or driver_options:
        raise InputError("A driver is connected already, so it goes only with 'database'.")
    return Database(BoltConnection(driver, database, concurrency), owns_driver=False)

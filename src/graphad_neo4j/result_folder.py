"""A result as a folder: a Parquet file for each table, and `run.json`."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from graphad_neo4j import progress
from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.model import Origin
from graphad_neo4j.graph.selection import Selection
from graphad_neo4j.graph.table_output import write_table
from graphad_neo4j.result import Column, Result

FOLDER_FORMAT = 1
_MANIFEST, _REPORT = "run.json", "report.html"
_REPORT_SIGNATURE = b'<meta name="generator" content="graphad'
_ID_COLUMNS = ("id", "node", "lead", "source", "target")


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _REPORT_SIGNATURE in file.read(200)


def check_report(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not _is_report(path):
        raise ConflictError(f"{path} is not a graphad report. Move it, or write somewhere else.")


def check_folder(folder: Path, with_report: bool = False) -> list[str]:
    """The files of an earlier result there. Any other content might be the user's input."""
    if with_report:
        check_report(folder / _REPORT)
    if (folder / _MANIFEST).is_file():
        return list(_manifest(folder)["files"])
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise ConflictError(
            f"{folder} holds other files, which results might overwrite. Name a new folder."
        )
    return []


def save_result(
    result: Result, folder: Path, tables_as: str | None, with_report: bool = False
) -> None:
    """An earlier report there is always drawn anew, since it would pass for this result's."""
    earlier = check_folder(folder, with_report)
    graph = result.graph
    origin = graph.origin.nodes if graph.origin else pd.DataFrame(index=range(graph.node_count))
    tables = {"nodes": result.nodes, **result.tables}
    files = {f"{name}.parquet": table for name, table in tables.items()}
    files["relationships.parquet"] = graph.relationships().rename_axis("id")
    files["origin.parquet"] = origin.assign(label=graph.labels, id=graph.ids)
    if tables_as:
        files |= {f"{name}.{tables_as}": table for name, table in tables.items()}
    if graph.ids.dtype == object:
        files = {name: _with_ids_as_text(table) for name, table in files.items()}
    manifest = {
        "graphad_result": FOLDER_FORMAT,
        "method": result.method,
        "parameters": result.parameters,
        "columns": [asdict(column) for column in result.columns],
        "notes": result.notes,
        "seconds": result.seconds,
        "selection": graph.selection.model_dump(mode="json", include={*Selection.model_fields}),
        "origin": graph.origin and graph.origin.record,
        "tables": {name: table.index.name for name, table in tables.items()},
        "files": list(files),
    }
    for name in files.keys() - earlier:
        if (folder / name).exists():
            raise ConflictError(f"{folder / name} is not graphad's. Move it, or name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Written to one side first, so that a full disk or Ctrl-C spares the earlier result.
        with (
            TemporaryDirectory(dir=folder, prefix=".saving-") as staging,
            progress.step(f"Saving to {folder}", len(files)) as advance,
        ):
            for name, table in files.items():
                write_table(table, Path(staging, name))
                advance(1)
            Path(staging, _MANIFEST).write_text(json.dumps(manifest, indent=2), "utf-8")
            if _is_report(folder / _REPORT):
                earlier, with_report = [*earlier, _REPORT], True
            for name in set(earlier) - files.keys():
                (folder / Path(name).name).unlink(missing_ok=True)
            for name in [*files, _MANIFEST]:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    if with_report:
        result.report(folder / _REPORT)


def _with_ids_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet would give back tuples, UUIDs or ids of several types as something else."""
    spelled = {
        name: table[name].map(str, na_action="ignore") for name in _ID_COLUMNS if name in table
    }
    if "members" in table:
        spelled["members"] = table["members"].map(lambda ids: list(map(str, ids)), "ignore")
    table = table.assign(**spelled)
    return table.set_axis(table.index.map(str)) if table.index.dtype == object else table


def load_result(folder: Path) -> Result:
    manifest = _manifest(folder)
    tables = {name: _table(folder, name, index) for name, index in manifest["tables"].items()}
    nodes, origin = tables.pop("nodes"), _table(folder, "origin", None)
    edges = _table(folder, "relationships", "id")
    # Rows are matched by position, so a sorted table would put scores on the wrong nodes.
    if not nodes.index.equals(pd.Index(origin.pop("id").to_numpy())):
        raise InputError(f"Rows of {folder / 'nodes.parquet'} were removed or reordered.")
    graph = Graph(
        ids=nodes.index,
        labels=pd.Categorical(origin.pop("label")),
        source=nodes.index.get_indexer(pd.Index(edges["source"])),
        target=nodes.index.get_indexer(pd.Index(edges["target"])),
        types=pd.Categorical(edges["type"]),
        edge_ids=edges.index.to_numpy(),
        weight=edges["weight"].to_numpy() if "weight" in edges else None,
        time=edges["time"].to_numpy() if "time" in edges else None,
        selection=Selection(**manifest["selection"]),
        origin=manifest["origin"] and Origin(manifest["origin"], origin),
    )
    return Result(
        graph,
        nodes,
        tables,
        columns=tuple(Column(**column) for column in manifest["columns"]),
        **{name: manifest[name] for name in ("notes", "method", "parameters", "seconds")},
    )


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_text("utf-8"))
        newer = manifest["graphad_result"] > FOLDER_FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{folder} is not a folder that graphad run --output wrote.") from None
    if newer:
        raise InputError(f"{folder} was written by a newer graphad. Upgrade graphad to open it.")
    return manifest


def _table(folder: Path, name: str, index: str | None) -> pd.DataFrame:
    def kept_exact(column_type: pa.DataType) -> Any:
        if name == "origin" and column_type == pa.int64():
            return pd.Int64Dtype()  # keys above 2^53 would not survive beside a null
        if name == "rules" and column_type in (pa.int64(), pa.bool_()):
            return pd.Int64Dtype() if column_type == pa.int64() else pd.BooleanDtype()
        is_list = pa.types.is_nested(column_type) and name == "nodes"
        return pd.ArrowDtype(column_type) if is_list else None

    path = folder / f"{name}.parquet"
    try:
        table: pd.DataFrame = pyarrow.parquet.read_table(path).to_pandas(types_mapper=kept_exact)
    except (OSError, pa.ArrowException):
        raise InputError(f"{path} is missing or damaged.") from None
    for column in {"members", "relationships"}.intersection(table.select_dtypes(object, "str")):
        table[column] = table[column].map(np.ndarray.tolist, na_action="ignore")
    return table.set_index(index) if index else table

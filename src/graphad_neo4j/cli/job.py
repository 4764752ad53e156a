"""What `graphad run` is asked to do, from its options and its TOML file."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from graphad_neo4j.cli.connecting import Connecting, connection_flags
from graphad_neo4j.cli.flags import Flag, assignments, flag_of, flags, typed
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.selection import Names, Selection, TableSelection
from graphad_neo4j.method import Method
from graphad_neo4j.methods import METHODS
from graphad_neo4j.options import Options
from graphad_neo4j.pipeline import Analysis, configured, load
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.write_plan import Writing


class Files(Options):
    edges: Path = Field(description="A CSV, TSV or Parquet file with a row per relationship.")
    nodes: Path | None = Field(default=None, description="One with a row per node.")
    source: str = TableSelection.model_fields["source"]  # type: ignore[assignment]
    target: str = TableSelection.model_fields["target"]  # type: ignore[assignment]
    label_column: str | None = TableSelection.model_fields["label"]  # type: ignore[assignment]
    type_column: str | None = TableSelection.model_fields["type"]  # type: ignore[assignment]

    def selection(self, key: str | None, **options: Any) -> TableSelection:
        names = {"label_column": "label", "type_column": "type"}
        chosen = self.model_dump(exclude_unset=True, exclude={"edges", "nodes"})
        columns = {names.get(name, name): value for name, value in chosen.items()}
        if key:
            columns["id"] = key
        return TableSelection(**columns | options)


class Choosing(Options):
    methods: Names = Field(
        default=[],
        description=f"One of {', '.join(METHODS)}. One runs alone, and several are joined into "
        "one score. By default, a full analysis.",
    )
    model: Path | None = Field(default=None, description="Apply this saved model, without fitting.")
    save_model: Path | None = Field(
        default=None,
        description="Save the fitted model. With --model, save that one with its history extended.",
    )


class Reporting(Options):
    top: int = Field(default=10, ge=0, description="How many findings to print.")
    as_json: bool = Field(default=False, description="Print them as JSON.")
    output: Path | None = Field(
        default=None, description="Write the tables and a report to this folder."
    )
    format: Literal["csv", "tsv"] | None = Field(
        default=None, description="Write them in this format too, beside Parquet."
    )
    write: bool = Field(default=False, description="Store the results in Neo4j.")


_PLAIN = (Selection, Projection, Files, Choosing, Reporting, Writing, Connecting)
_TAKEN = {name for declared in _PLAIN for name in declared.model_fields}
_PATHS = ("edges", "nodes", "model", "save_model", "output", "env_file")


def job_flags() -> list[Flag]:
    of_methods: dict[str, Flag] = {}
    for flag in flags(Analysis, "Methods", without=["methods"]):
        of_methods[flag.name or ""] = flag
    for method, declared in METHODS.items():
        for name, field in declared.model_fields.items():
            name = f"{method}_{name}" if name in _TAKEN else name
            of_methods.setdefault(name, Flag(name, field, f"Method {method}"))
    return [
        *flags(Projection, "From Neo4j", without=Selection.model_fields),
        *flags(Files, "From files"),
        *flags(Selection, "From either"),
        *flags(Reporting, "Results"),
        *flags(Writing, "With --write"),
        *flags(Choosing, "Methods"),
        *of_methods.values(),
        *connection_flags(),
    ]


@dataclass(frozen=True)
class Job:
    files: Files | None
    selection: Projection | TableSelection
    method: Method
    choosing: Choosing
    reporting: Reporting
    writing: Writing
    connecting: Connecting

    @classmethod
    def of(cls, given: dict[str, Any], config: Path | None) -> Job:
        """The command line wins over the file."""
        options = _read_config(config) if config else {}
        if "parameters" in given:
            typed_in = {k: typed(text) for k, text in assignments(given["parameters"]).items()}
            given = given | {"parameters": options.get("parameters", {}) | typed_in}
        options |= given

        def take(declared: type[Options]) -> dict[str, Any]:
            return {name: options.pop(name) for name in declared.model_fields if name in options}

        choosing, reporting = Choosing(**take(Choosing)), Reporting(**take(Reporting))
        writing, connecting = Writing(**take(Writing)), Connecting(**take(Connecting))
        files, selection = _source(take(Files), take(Selection), take(Projection))
        if files and reporting.write:
            raise InputError(
                "Results for files have no nodes in Neo4j to go to. Use --output, or load the "
                "files with graphad import and analyse the database."
            )
        if reporting.format and not reporting.output:
            raise InputError("--format only applies together with --output.")
        method = _method(choosing, options)
        return cls(files, selection, method, choosing, reporting, writing, connecting)


def _source(
    files: dict[str, Any], either: dict[str, Any], database: dict[str, Any]
) -> tuple[Files | None, Projection | TableSelection]:
    if not files:
        return None, Projection(**either, **database)
    if "edges" not in files:
        raise InputError(f"{flag_of(next(iter(files)))} only applies together with --edges.")
    key = Projection(key=database.pop("key", [])).key
    if len(key) > 1 or isinstance(key, dict):
        raise InputError("With files, --key names the one column that holds the nodes' ids.")
    for name in database:
        instead = f" Use {flag_of(name)}-column." if name in ("labels", "types") else ""
        raise InputError(f"{flag_of(name)} applies to a database, not to files.{instead}")
    chosen = Files(**files)
    return chosen, chosen.selection(key[0] if key else None, **either)


def _method(choosing: Choosing, options: dict[str, Any]) -> Method:
    if choosing.model:
        for name in [*options, *choosing.model_fields_set - {"model", "save_model"}]:
            raise InputError(f"A saved model has its settings, so {flag_of(name)} does not apply.")
        return load(choosing.model)
    for method in METHODS:
        for name in _TAKEN:
            if f"{method}_{name}" in options:
                options.setdefault(method, {})[name] = options.pop(f"{method}_{name}")
    return configured(choosing.methods, options)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        options = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    known = [*METHODS, *(flag.name or "" for flag in job_flags())]
    for name, value in options.items():
        if name not in known:
            raise InputError(f"{path} has an unknown key '{name}'. {suggestion(name, known)}")
        if name in _PATHS and isinstance(value, str):
            # A scheduler's working folder is rarely the one that the file was written in.
            options[name] = path.parent / Path(value).expanduser()
    return options

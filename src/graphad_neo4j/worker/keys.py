"""A procedure's configuration map. Its keys are Python's options in camel case, or GDS's names."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from neo4j.time import Date, DateTime
from pydantic import Field, StrictBool
from pydantic.fields import FieldInfo

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.method import Method
from graphad_neo4j.methods import DEFAULT_METHODS, METHODS, method_named
from graphad_neo4j.options import Options
from graphad_neo4j.pipeline import Analysis, analysis_of, configured
from graphad_neo4j.store.cypher import camel_case
from graphad_neo4j.store.database import DEFAULT_CONCURRENCY
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.write_plan import Writing

Some = TypeVar("Some", bound=Options)

GDS_NAMES = {
    "labels": "nodeLabels",
    "types": "relationshipTypes",
    "weight": "relationshipWeightProperty",
    "features": "featureProperties",
    "truth": "targetProperty",
    "seed": "randomSeed",
}
_NOT_ONLY_FOR_WRITING = {"prefix", "store"}


class Running(Options):
    concurrency: int = Field(
        default=DEFAULT_CONCURRENCY, ge=1, le=16, description="The most transactions at a time."
    )
    job_id: str = Field(
        default="",
        min_length=1,
        max_length=200,
        description="The name of the job in graphad.listProgress. By default a new one.",
    )


class Detaching(Options):
    detach: StrictBool = Field(
        default=False, description="Return at once, and write in the background."
    )


class Clearing(Options):
    prefix: str = Writing.model_fields["prefix"]  # type: ignore[assignment]
    verdicts: bool = Field(default=False, description="Also remove the cases that have a verdict.")


@dataclass(frozen=True)
class Job:
    method: Method
    projection: Projection
    writing: Writing
    running: Running

    @classmethod
    def of(cls, name: str, configuration: dict[str, Any], *, writes: bool) -> Job:
        # Like the command line, any method takes a seed, whether or not it has a use for it.
        known = {"seed", *declared(name), *(METHODS if name == Analysis.name else ())}
        options = _options(configuration, known)
        for each in {*Writing.model_fields, *Detaching.model_fields} - _NOT_ONLY_FOR_WRITING:
            if each in options and not writes:
                raise InputError(f"Option '{each}' only applies to graphad.{name}.write.")
        for each in ("labels", "types"):
            if options.get(each) in ("*", ["*"]):  # GDS's word for all
                del options[each]
        projection, running = _taken(Projection, options), _taken(Running, options)
        writing = _taken(Writing, options)
        writing.store = [_column_name(each) for each in writing.store]
        _taken(Detaching, options)
        return cls(_method(name, options), projection, writing, running)

    def configuration(self) -> dict[str, Any]:
        """What was run, with the defaults filled in."""
        options = self.method.model_dump(mode="json")
        for method, own in options.pop("methods", {}).items():
            options.setdefault("methods", []).append(method)
            options[method] = {key_of(name): value for name, value in own.items()}
        options |= self.projection.model_dump() | self.running.model_dump()
        return {key_of(name): value for name, value in options.items()}


def clearing(configuration: dict[str, Any]) -> tuple[Clearing, Running]:
    options = _options(configuration, {*Clearing.model_fields, *Running.model_fields})
    return _taken(Clearing, options), _taken(Running, options)


def declared(method: str) -> dict[str, FieldInfo]:
    """All options of a method's procedures, its own first."""
    own = [Analysis, *METHODS.values()] if method == Analysis.name else [method_named(method)]
    common: list[type[Options]] = [Projection, Writing, Running, Detaching]
    fields: dict[str, FieldInfo] = {}
    for options in (*own, *common):
        fields |= {name: each for name, each in options.model_fields.items() if name not in fields}
    return fields


def key_of(option: str) -> str:
    return GDS_NAMES.get(option) or camel_case(option)


def in_cypher_terms(message: str) -> str:
    """Python's messages name an option as `'max_loss'`, `--hub-limit` or `--key (key=)`."""

    def quoted(found: re.Match[str]) -> str:
        known = found[2] in _all_options() and (found[1] or "_" in found[2])
        return f"{found[1] or ''}'{key_of(found[2])}'" if known else found[0]

    def flag(found: re.Match[str]) -> str:
        word = found[1].replace("-", "_")
        option = next((each for each in (word, f"{word}s") if each in _all_options()), None)
        return f"{{{key_of(option)}: {(found[2] or '...').lower()}}}" if option else found[0]

    message = re.sub(r"(Option )?'(\w+)'", quoted, message)
    return re.sub(r"(?<![\w-])--([a-z-]+)(?: \(\w+=(\w*)\))?", flag, message)


@cache
def _all_options() -> set[str]:
    return {*declared(Analysis.name), *Clearing.model_fields}


def _options(configuration: dict[str, Any], known: set[str]) -> dict[str, Any]:
    """By their Python names. A null stands for the default."""
    keys = {key_of(name): name for name in known}
    spellings = keys | {camel_case(name): name for name in known}
    options: dict[str, Any] = {}
    for key, value in configuration.items():
        if key not in spellings:
            raise InputError(f"No option '{key}'. {suggestion(key, keys)}")
        if spellings[key] in options:
            raise InputError(f"Option '{spellings[key]}' is given twice, also as {spellings[key]}.")
        if value is not None:
            options[spellings[key]] = _native(value)
    return options


def _method(name: str, options: dict[str, Any]) -> Method:
    if name != Analysis.name:
        return configured([name], options)
    for method in options.keys() & METHODS.keys():
        if isinstance(options[method], dict):
            options[method] = _options(options[method], {*METHODS[method].model_fields})
    names = options.pop("methods", None) or DEFAULT_METHODS
    names = names if isinstance(names, list) else [names]
    return analysis_of([*map(str, names)], options)


def _taken(kind: type[Some], options: dict[str, Any]) -> Some:
    return kind(**{name: options.pop(name) for name in kind.model_fields if name in options})


def _native(value: Any) -> Any:
    match value:
        case Date() | DateTime():
            return value.to_native()
        case list():
            return [*map(_native, value)]
        case dict():
            return {key: _native(each) for key, each in value.items()}
    return value


def _column_name(key: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", key)

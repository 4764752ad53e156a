"""Command options, made from the declarations that Python callers use."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from graphad_neo4j.errors import InputError
from graphad_neo4j.options import Options

_SINGULAR = ("features", "labels", "laws", "methods", "parameters", "types")
_METAVARS = {int: "N", float: "X", Path: "PATH"}


class Flag(click.Option):
    """Passes text on as it is, so that values are checked in one place."""

    def __init__(self, name: str, field: FieldInfo, section: str) -> None:
        self.section = section
        kinds = list(_kinds(field.annotation))
        spelled = flag_of(name)
        settings: dict[str, Any] = {"multiple": list in kinds or dict in kinds}
        if field.annotation is bool:
            spelled += f"/--no-{spelled[2:]}" if field.default else ""
            settings = {"is_flag": True, "default": None}
        elif choices := [kind for kind in kinds if isinstance(kind, str)]:
            settings["type"] = click.Choice(choices, case_sensitive=False)
        elif kinds[0] is dict:
            settings["metavar"] = "NAME=VALUE"
        else:
            settings["metavar"] = "TEXT" if str in kinds else _METAVARS.get(kinds[0], "TEXT")
        short = ["-p"] if name == "parameters" else []
        super().__init__([name, *short, spelled], help=_described(field, settings), **settings)


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for section, some in groupby(options, lambda each: getattr(each, "section", "Other")):
            with formatter.section(section):
                formatter.write_dl([row for each in some if (row := each.get_help_record(ctx))])


def flag_of(name: str) -> str:
    return "--" + (name[:-1] if name in _SINGULAR else name).removeprefix("as_").replace("_", "-")


def flags(declared: type[Options], section: str, without: Collection[str] = ()) -> list[Flag]:
    fields = declared.model_fields
    return [Flag(name, field, section) for name, field in fields.items() if name not in without]


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were on the command line."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value is not None and value != ()
    }


def assignments(pairs: Iterable[str]) -> dict[str, str]:
    """From `name=value`."""
    values = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"A parameter has the form name=value, but one is '{pair}'.")
        values[name] = value
    return values


def typed(text: str) -> Any:
    """A query parameter: a number, boolean or list where JSON reads it so, and else text."""
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _kinds(annotation: Any) -> Iterator[Any]:
    origin = get_origin(annotation)
    if origin in (list, dict):
        yield origin
    elif origin is Literal:
        yield from get_args(annotation)
    elif origin is None:
        yield annotation
    else:
        for part in get_args(annotation):
            yield from _kinds(part)


def _described(field: FieldInfo, settings: dict[str, Any]) -> str:
    text = (field.description or "").replace("`", "")
    if settings.get("multiple"):
        return f"{text} Repeatable."
    if field.is_required() or field.default is None or isinstance(field.default, bool):
        return text
    return f"{text} Default: {field.default}."

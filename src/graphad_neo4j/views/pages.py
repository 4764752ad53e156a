"""The templates in `page/`. Whatever they print is escaped, so users' text stays text."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from graphad_neo4j import wording
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE
from graphad_neo4j.views import charts, drawing, overview
from graphad_neo4j.views.case_view import pattern_name


def rendered(name: str, **values: Any) -> str:
    return _environment().get_template(name).render(values)


def asset(name: str) -> str:
    environment = _environment()
    assert environment.loader is not None
    return environment.loader.get_source(environment, name)[0]


def exact(value: float) -> str:
    """As on a statement: 4,189.70."""
    return f"{value:,.2f}" if round(value, 2) == value and abs(value) < 1e15 else f"{value:,.15g}"


def when(time: object, day_only: bool = False) -> str:
    if isinstance(time, datetime):
        return f"{time:%Y-%m-%d}" if day_only else wording.moment(time)
    return f"{time:.15g}" if isinstance(time, float) else str(time)


def method_name(name: str) -> str:
    return {"oddball": "OddBall", "done": "DONE", "analyze": "Analysis"}.get(
        name, name.capitalize()
    )


def setting(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:g}"
        case list():
            return wording.abridged(value, 20)
        case dict():
            return wording.abridged([f"{k} = {setting(v)}" for k, v in value.items()], 20)
    return " ".join(str(value).split())


def tally(words: Iterable[str]) -> list[tuple[str, int]]:
    return Counter(words).most_common()


def _shown(value: object) -> object:
    """Control characters could reorder the text around them. Markup is ours, and stays."""
    return wording.printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        *(wording.amount, wording.counted, wording.listed, wording.abridged, exact, when),
        *(pattern_name, method_name, setting, tally, drawing.shortened, drawing.xy, math.log10),
    )
    environment.filters |= {each.__name__: each for each in filters}
    environment.filters["commas"] = "{:,}".format
    environment.filters["two_places"] = "{:.2f}".format
    environment.tests["has"] = operator.contains
    environment.globals |= {"charts": charts, "GRID": overview.GRID, "FLAGGED_ABOVE": FLAGGED_ABOVE}
    return environment

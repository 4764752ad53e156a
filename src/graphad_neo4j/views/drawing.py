"""The geometry of a graph drawing: dots, arrows and their captions. `figures.html` paints it."""

from __future__ import annotations

import cmath
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphad_neo4j.views.layout import placed

_LETTER, _LINE = 8.2, 14
"""A generous width and the height of a line, in pixels."""
_LONGEST_CAPTION = 22
_SIDES = {-1j: "middle", 1j: "middle", -1: "end", 1: "start"}


@dataclass
class Dot:
    id: str
    caption: str = ""
    tip: str = ""
    look: str = ""
    """CSS classes."""
    at: complex = 0
    caption_at: complex = 0
    """As seen from the dot."""
    lines: list[tuple[str, float]] = field(default_factory=list)
    """Each with how many lines it stands below that place."""
    anchor: str = ""


@dataclass
class Arrow:
    source: str
    target: str
    type: str = ""
    caption: str = ""
    tip: str = ""
    look: str = ""
    line: str = ""
    head: str = ""
    caption_place: str = ""


@dataclass(frozen=True)
class Drawing:
    dots: list[Dot]
    arrows: list[Arrow]
    radius: float
    corner: complex
    size: complex


def drawn(
    dots: list[Dot], arrows: list[Arrow], *, directed: bool, scale: float, centre: str | None = None
) -> Drawing:
    """Places the dots and arrows. There is at most one arrow from one dot to another."""
    pairs = [(each.source, each.target) for each in arrows]
    places = {id: scale * at for id, at in placed([it.id for it in dots], pairs, centre).items()}
    radius = round(3 + (7 if len(dots) <= 20 else 4) * scale, 1)
    headings: dict[str, list[complex]] = defaultdict(list)
    for source, target in pairs:
        headings[source].append(_unit(places[target] - places[source]))
        headings[target].append(-headings[source][-1] if source != target else -1j)

    reach = list(places.values())
    for arrow in arrows:
        start, end = places[arrow.source], places[arrow.target]
        two_way = (arrow.target, arrow.source) in pairs
        bend = 0.28 if _passes_a_dot(start, end, places, radius) else 0.13 * two_way
        # Arrows crowd together at a hub, so a caption keeps to the quieter end.
        busier = len(headings[arrow.source]) - len(headings[arrow.target])
        along = 0.5 + 0.2 * max(-1, min(1, busier / 4))
        reach.append(_route(arrow, start, end, radius, bend, along, directed))
    taken: list[tuple[complex, complex]] = []
    for dot in dots:
        dot.at = places[dot.id]
        if dot.caption:
            middle, half = _caption(dot, headings[dot.id], radius)
            reach += [middle + side * (half - complex(radius, radius)) for side in (-1, 1)]
            if any(_within(middle - other, 0.85 * (half + extent)) for other, extent in taken):
                dot.look += " crowded"
            else:
                taken.append((middle, half))

    margin = complex(radius + 7, radius + 7)
    low, high = (
        complex(end(each.real for each in reach), end(each.imag for each in reach))
        for end in (min, max)
    )
    return Drawing(dots, arrows, radius, low - margin, high - low + 2 * margin)


def shortened(text: str, most: int = _LONGEST_CAPTION) -> str:
    """Keeps both ends, since long ids often share their start."""
    return text if len(text) <= most else f"{text[: most - 7]}…{text[-6:]}"


def xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else -1j


def _within(point: complex, corner: complex) -> bool:
    return abs(point.real) < corner.real and abs(point.imag) < corner.imag


def _passes_a_dot(start: complex, end: complex, places: dict[str, complex], radius: float) -> bool:
    if not (length := abs(end - start)):
        return False
    seen = ((at - start) / _unit(end - start) for at in places.values())
    return any(1 < each.real < length - 1 and abs(each.imag) < radius for each in seen)


def _route(
    arrow: Arrow, start: complex, end: complex, radius: float, bend: float, along: float,
    directed: bool,
) -> complex:  # fmt: skip
    """Sets the arrow's paths, and returns the point where it bulges most."""
    if start == end:
        controls = [start + radius * complex(side, -5) for side in (-3, 3)]
        middle, slope = start - radius * 4j, 1 + 0j
    else:
        control = (start + end) / 2 - 1j * bend * (end - start)
        controls = [control]
        middle = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
        slope = (1 - along) * (control - start) + along * (end - control)
    way, head = _unit(end - controls[-1]), (2.5 + 0.65 * radius) * directed
    first, tip = start + radius * _unit(controls[0] - start), end - (radius + 2.5) * way
    curve = f"{'C' if start == end else 'Q'}{' '.join(map(xy, controls))}"
    arrow.line = f"M{xy(first)}{curve} {xy(tip - 0.8 * head * way)}"
    if directed:
        barbs = (tip - head * way * complex(1, side) for side in (-0.42, 0.42))
        arrow.head = "M" + " ".join(f"{each.real:.1f} {each.imag:.1f}" for each in (tip, *barbs))
    upright = math.degrees(cmath.phase(slope if slope.real >= 0 else -slope))
    arrow.caption_place = f"translate({xy(middle)}) rotate({upright:.0f})"
    return middle


def _caption(dot: Dot, headings: Sequence[complex], radius: float) -> tuple[complex, complex]:
    """Puts the caption on the side with the most room, and returns its centre and half its size."""

    def crowding(side: complex) -> float:
        nearest = max(((each / side).real for each in headings), default=0)
        return max(round(nearest, 2), 0.6 if len(headings) == 2 and side.imag else -1)

    side, lines = min(_SIDES, key=crowding), _wrapped(dot.caption)
    half = complex(_LETTER * max(map(len, lines)), _LINE * len(lines)) / 2
    dot.caption_at, dot.anchor = side * (radius + 6), _SIDES[side]
    first = 0.5 - len(lines) * (1 - side.imag) / 2
    dot.lines = [(line, first + at) for at, line in enumerate(lines)]
    return dot.at + dot.caption_at + complex(side.real * half.real, side.imag * half.imag), half


def _wrapped(text: str) -> list[str]:
    """In two lines if it is long, parted between words where that is possible."""
    if len(text) <= _LONGEST_CAPTION:
        return [text]
    text = shortened(text, 2 * _LONGEST_CAPTION)
    middle = len(text) // 2
    gaps = [each.end() for each in re.finditer(r"[\W_]", text) if abs(each.end() - middle) < 7]
    cut = min(gaps, key=lambda each: abs(each - middle), default=middle)
    return [text[:cut], text[cut:]]

"""Numbers as people write them. A column is read in one convention, or not at all."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from graphad_neo4j.arrays import Bools, Floats
from graphad_neo4j.graph.selection import DecimalMark

Text: TypeAlias = "pd.Series[str]"

_NO_VALUE = r"(?i)|-|na|#?n/a|nan|nat|null|none|\\n"
_UNITS = "$€£¥₹₩₽₿%"
_PLAIN = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
_GROUPED = {
    ".": r"[+-]?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ '’]\d{3})+)(?:\.\d*)?",
    ",": r"[+-]?[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[ '’]\d{3})+)(?:,\d*)?",
}


class SpellingError(ValueError):
    """A value cannot be read for certain. The caller knows how to say where it stands."""

    def __init__(self, rows: pd.Series[bool] | Bools, problem: str) -> None:
        super().__init__(problem)
        self.row = int(np.argmax(rows))


def without_blanks(text: Text) -> Text:
    """The text trimmed, with the usual ways of writing "no value" as missing values."""
    text = text.str.strip()
    return text.mask(text.str.fullmatch(_NO_VALUE))


def numbers(text: Text, decimal: DecimalMark | None, *, point_is_usual: bool = True) -> Floats:
    """NaN where a value is not a number. `point_is_usual` settles whether 1.234 is above 1,000."""
    if decimal != "," and point_is_usual and (text.str.fullmatch(_PLAIN) | text.isna()).all():
        return _plain(text)
    _refuse_several_units(text)
    text = _bare(text)
    if decimal:
        return _with_mark(text, decimal)
    point, comma = _with_mark(text, "."), _with_mark(text, ",")
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    if only_point.any() and only_comma.any():
        rare, usual = sorted((only_point, only_comma), key=np.count_nonzero)
        example = text.iloc[int(usual.argmax())]
        raise SpellingError(rare, f"has another decimal mark than {example!r}. Write them alike.")
    if only_point.any() or only_comma.any():
        return point if only_point.any() else comma
    doubtful = (point != comma) & ~np.isnan(point)
    if point_is_usual:
        doubtful &= text.str.contains(",").to_numpy(bool)
    if doubtful.any():
        low, high = sorted((point[doubtful][0], comma[doubtful][0]))
        raise SpellingError(
            doubtful,
            f"may mean {low:.10g} or {high:.10g}. Pass --decimal . or --decimal , (decimal=) to "
            "name the decimal mark.",
        )
    return point


def is_number(text: Text) -> Bools:
    """Which values are numbers in some convention."""
    bare = _bare(text)
    return np.asarray(bare.str.fullmatch(f"{_spelled_with('.')}|{_spelled_with(',')}"), bool)


def _spelled_with(mark: DecimalMark) -> str:
    return _PLAIN.replace(r"\.", f"[{mark}]") + f"|{_GROUPED[mark]}"


def _plain(text: Text) -> Floats:
    return np.array(pa.array(text).cast(pa.float64()))


def _with_mark(text: Text, mark: DecimalMark) -> Floats:
    text = text.where(text.str.fullmatch(_spelled_with(mark)))
    grouping = "[, '’]" if mark == "." else "[. '’]"
    return _plain(text.str.replace(grouping, "", regex=True).str.replace(",", "."))


def _refuse_several_units(text: Text) -> None:
    units = text.str.replace(f"[^{_UNITS}]", "", regex=True).fillna("")
    used = [unit for unit in units.unique() if unit]
    if len(used) > 1:
        raise SpellingError(
            units == used[1], f"is not in {used[0]} like the others. Convert all to one unit."
        )


def _bare(text: Text) -> Text:
    """Without a unit, and with -5 for an accountant's (5) or 5- and a typesetter's long dash."""
    text = text.str.normalize("NFKC").str.replace(f" ?[{_UNITS}] ?", "", regex=True)
    text = text.str.replace("[−–]", "-", regex=True)
    return text.str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace(
        r"^(.*)-$", r"-\1", regex=True
    )

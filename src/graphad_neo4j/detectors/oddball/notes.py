"""What a run left out or decided, in as few sentences as the table of laws allows."""

from collections import defaultdict
from typing import Any, TypeAlias

from graphad_neo4j.wording import abridged, listed

Row: TypeAlias = dict[str, Any]
Group: TypeAlias = tuple[str | None, ...]
_MOST_LISTED = 3


def notes(laws: list[Row]) -> list[str]:
    if not laws:
        return ["OddBall found no links, so every score is 0."]
    by_reason: dict[str, list[Row]] = defaultdict(list)
    for row in laws:
        if "left_out" in row:
            by_reason[row["left_out"]].append(row)
    return [*_two_sides(laws), *(_left_out(rows, laws) for rows in by_reason.values())]


def _two_sides(laws: list[Row]) -> list[str]:
    rows = [row for row in laws if row["law"] == "cycles"]
    if not rows:
        return []
    layers = list(dict.fromkeys(row["layer"] for row in rows))
    which = "The" if None in layers else abridged(layers, _MOST_LISTED)
    return [
        f"{which} relationships run between two sides, as from buyers to shops, so OddBall "
        "compared nodes with their own side and measured density by 4-cycles."
    ]


def _left_out(rows: list[Row], laws: list[Row]) -> str:
    names = list(dict.fromkeys(row["law"] for row in rows))
    what = "all laws" if names == ["all"] else f"the {listed(names)} law{'s' * (len(names) > 1)}"
    spared = {
        group
        for row in laws
        if row.get("left_out") != rows[0]["left_out"]
        for law in (row["law"], "all")
        for group, _ in _groups(law, row)
    }
    places = list(dict.fromkeys(_place(row, spared) for row in rows))
    where = "" if "" in places else f" for {abridged(places, _MOST_LISTED)}"
    return f"OddBall left out {what}{where}: {rows[0]['left_out']}."


def _place(row: Row, spared: set[Group]) -> str:
    """The widest group around this row's in which the law was left out for every node."""
    names = (name for group, name in _groups(row["law"], row) if group not in spared)
    side = " ".join(filter(None, [f"the {row['nodes']:,}", row["label"], "nodes on one side"]))
    return next(names, side + (f" of type {row['layer']}" if row["layer"] else ""))


def _groups(law: str, row: Row) -> list[tuple[Group, str]]:
    """From the whole run, which needs no name, down to one label in one layer."""
    nodes = f"{row['label']} nodes" if row["label"] else "nodes without a label"
    layer = f"type {row['layer']}" if row["layer"] else "all types together"
    return [
        ((law,), ""),
        ((law, "label", row["label"]), nodes),
        ((law, "layer", row["layer"]), layer),
        ((law, "both", row["layer"], row["label"]), f"{nodes} in {layer}"),
    ]

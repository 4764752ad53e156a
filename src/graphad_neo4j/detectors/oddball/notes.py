"""What a run left out or decided, in as few sentences as the table of laws allows."""

from collections import defaultdict
from typing import Any, TypeAlias

from graphad_neo4j.wording import abridged, listed

Row: TypeAlias = dict[str, Any]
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
    spared = [row for row in laws if row.get("left_out") != rows[0]["left_out"]]
    places = list(dict.fromkeys(_place(row, spared) for row in rows))
    where = "" if "" in places else f" for {abridged(places, _MOST_LISTED)}"
    return f"OddBall left out {what}{where}: {rows[0]['left_out']}."


def _place(row: Row, spared: list[Row]) -> str:
    """The widest group around this row's in which no other was spared; empty for the whole run."""
    others = [each for each in spared if row["law"] in (each["law"], "all")]
    if not others:
        return ""
    nodes = f"{row['label']} nodes" if row["label"] else "nodes without a label"
    if all(each["label"] != row["label"] for each in others):
        return nodes
    layer = f"type {row['layer']}" if row["layer"] else ""
    labels = {each["label"] for each in others if each["layer"] == row["layer"]}
    if not labels:
        return layer or "all types together"
    if row["label"] in labels:
        nodes = f"the {row['nodes']:,} {row['label']} nodes on one side".replace("  ", " ")
    return f"{nodes} in {layer}" if layer else nodes

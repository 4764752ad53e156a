"""Neo4j's POLE example, which is published as files for the Data Importer."""

from zipfile import ZipFile

import pandas as pd


def load_pole(db, public_data):
    """With the keys and property types that the Data Importer's model gives it."""
    with ZipFile(public_data / "neo4j" / "pole" / "pole-data-importer.zip") as archive:
        nodes, edges = (
            pd.concat(
                pd.read_csv(archive.open(name), dtype=str)
                for name in archive.namelist()
                if f".{part}." in name
            ).reset_index(drop=True)
            for part in ("nodes", "relationships")
        )
    nodes = nodes.rename(columns={"id": "source_id", ":ID": "id"})
    nodes = nodes.rename(columns=lambda name: name.removesuffix(":double"))
    integers = dict.fromkeys(["id", "call_duration", "year"], "Int64")
    return db.load(
        edges.astype({":START_ID": int, ":END_ID": int}),
        nodes.astype(integers | {"latitude": float, "longitude": float}),
        source=":START_ID",
        target=":END_ID",
        label=":LABEL",
        type=":TYPE",
    )

"""Recording a verdict on a stored case."""

from __future__ import annotations

import getpass
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from graphad_neo4j.errors import InputError
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.templates import run_template
from graphad_neo4j.template_files import template
from graphad_neo4j.wording import listed


@dataclass(frozen=True)
class Verdict:
    case_id: str
    name: str
    verdict: str
    by: str
    at: datetime
    """In UTC."""
    note: str
    earlier: list[str]
    """The case's verdicts before this one, oldest first."""

    def __str__(self) -> str:
        text = f"Case {self.case_id} ({self.name}) is {self.verdict} by {self.by}."
        return (
            f"{text} Earlier, and still on record: {listed(self.earlier)}."
            if self.earlier
            else text
        )


def record_verdict(
    connection: Connection, prefix: str, case_id: str, verdict: str, by: str | None, note: str
) -> Verdict:
    with suppress(KeyError, OSError):  # a container's user may have no name
        by = getpass.getuser() if by is None else by
    if by is None or not str(by).strip():
        raise InputError("A verdict needs the name of who gave it: --by (by=).")
    given = {"id": case_id, "verdict": verdict, "by": by, "note": note}
    # Judged cases outlast `clear`, so there may be no run on record.
    table = run_template(connection, template("verdict"), Ledger(prefix, []), given)
    return Verdict(*table.drop(columns="node").iloc[0])

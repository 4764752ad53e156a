"""What `graphad bloom` and `graphad browser` share."""

from pathlib import Path
from typing import Any

from graphad_neo4j.cli.connecting import opened
from graphad_neo4j.errors import InputError
from graphad_neo4j.result import Result
from graphad_neo4j.store.workbench import workbench_of_database, workbench_of_result
from graphad_neo4j.views.workbench import Workbench


def workbench(folder: Path | None, prefix: str, connection: dict[str, Any]) -> Workbench:
    if folder:
        return workbench_of_result(Result.load(folder), prefix)
    with opened(connection) as db:
        return workbench_of_database(db.connection, prefix)


def save(file: Path, content: bytes) -> None:
    """Whole or not at all, since it may replace an analyst's only copy."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_name(f".{file.name}.partial")
        partial.write_bytes(content)
        partial.replace(file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None

"""The cells of a CSV or TSV file, as text: every row is kept, or its line is named in an error."""

from __future__ import annotations

import csv
import io
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import duckdb
import pandas as pd
import pyarrow as pa

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.column_names import folded
from graphad_neo4j.wording import counted

FORMULA_START = r"[' ]*[=+\-@\t\r\n]"
"""Text that a spreadsheet would run. It is written after an apostrophe, and read without."""

_SEPARATORS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 50
_TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt):?")
_READ = """
    FROM read_csv($path, columns = $columns, delim = $separator, quote = '"', escape = '"',
        header = false, auto_detect = false, hive_partitioning = false, store_rejects = true)
"""
# Lines of nothing but spaces and separators are empty rows, whatever their length.
_FIRST_REJECT = r"""
    SELECT line, error_type, csv_line FROM reject_errors
    WHERE NOT regexp_full_match(csv_line, '[\s,;|]*') ORDER BY line LIMIT 1
"""


@dataclass(frozen=True)
class CsvFile:
    path: Path
    separator: str
    header_line: int
    """Counted from 1."""
    cells: pd.DataFrame
    """Trimmed text, missing where empty."""

    def refuse(self, row: int, problem: str) -> InputError:
        """An error about one row of `cells`, which names its line in the file."""
        with _opened(self.path) as text:
            lines = islice(text, self.header_line, None)
            records = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            ends = (
                records.line_num - "".join(record).count("\n")
                for record in records
                if any(map(str.strip, record))
            )
            line = self.header_line + next(islice(ends, row, None), row + 1)
        return InputError(f"Line {line} of {self.path}: {problem}")


def read_csv(path: Path, wanted: Sequence[str]) -> CsvFile:
    """The table under the first line that holds the most of the `wanted` column names."""
    with _opened(path) as text:
        header_line, separator, names = _header(path, text, wanted)
    file = _rows(path, names, separator, header_line)
    _refuse_rows_that_are_no_data(file, names)
    return file


def _rows(path: Path, names: Sequence[str], separator: str, header_line: int) -> CsvFile:
    with TemporaryDirectory() as folder, duckdb.connect() as connection:
        # Only its strict mode keeps DuckDB from losing rows, and that needs uniform line ends.
        rows = Path(folder, "rows.csv")
        with _opened(path) as text, rows.open("w", encoding="utf-8", newline="") as copy:
            list(islice(text, header_line))
            shutil.copyfileobj(text, copy)
        columns = {f"c{place}": "VARCHAR" for place in range(len(names))}
        connection.execute("SET enable_progress_bar = false")
        try:
            found = connection.sql(
                _READ, params={"path": str(rows), "columns": columns, "separator": separator}
            )
            cells = found.to_arrow_table().to_pandas()
        except duckdb.Error as error:
            raise InputError(f"Cannot read {path}: {str(error).splitlines()[0]}") from None
        if reject := connection.execute(_FIRST_REJECT).fetchone():
            line, kind, content = reject
            shown = content.strip("\n").partition("\n")[0][:120]
            raise InputError(
                f"Line {header_line + line} of {path}: {shown!r} {_fault(kind, len(names))}"
            )
    cells = cells.apply(_cleaned).dropna(how="all").reset_index(drop=True)
    return CsvFile(path, separator, header_line, cells.set_axis(_distinct(names), axis="columns"))


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    compression = "gzip" if path.suffix.lower() == ".gz" else None
    try:
        with io.TextIOWrapper(pa.input_stream(path, compression), encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as 'CSV UTF-8'.") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def _header(path: Path, text: TextIO, wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    sought = set(map(folded, wanted))
    candidates = [
        (number, separator, _names(line, separator))
        for number, line in enumerate(islice(text, _LINES_SEARCHED_FOR_HEADER), start=1)
        for separator in _SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise InputError(f"{path} is empty.")
    return max(
        candidates,
        key=lambda found: (len(sought.intersection(map(folded, found[2]))), len(found[2])),
    )


def _names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.rstrip(f"{separator} \n")], delimiter=separator))
    return [re.sub(f"^'({FORMULA_START})", r"\1", name.strip().strip('"')) for name in cells]


def _distinct(names: Sequence[str]) -> list[str]:
    """Columns without a name, or with one that is taken, are told apart by their place."""
    return [
        name if name and names.count(name) == 1 else f"{name or 'column'}_{place}"
        for place, name in enumerate(names, start=1)
    ]


def _fault(kind: str, width: int) -> str:
    expected = f"the table's {counted(width, 'column')}"
    return {
        "MISSING COLUMNS": f"has fewer cells than {expected}. Complete the line or delete it.",
        "TOO MANY COLUMNS": f"has more cells than {expected}. Put quotes around a value that "
        "holds the separator, or name the extra column.",
        "UNQUOTED VALUE": 'has a stray quote. Close it, and write a quote within a value as "".',
    }.get(kind, f"cannot be read ({kind.lower()}).")


def _cleaned(column: pd.Series[str]) -> pd.Series[str]:
    column = column.str.strip()
    if column.str.startswith("'").any():
        column = column.str.replace(f"^'({FORMULA_START})", r"\1", regex=True)
    return column.mask(column == "")


def _refuse_rows_that_are_no_data(file: CsvFile, names: Sequence[str]) -> None:
    cells = file.cells
    if cells.empty:
        return
    repeats = cells.fillna("").eq(list(names)).all(axis="columns").to_numpy()
    if repeats.any():
        raise file.refuse(int(repeats.argmax()), "the header is repeated. Delete this line.")
    first, *rest = cells.iloc[-1].dropna()
    is_total = _TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(rest)))
    if is_total and not cells.iloc[:-1].eq(first).any(axis=None):
        raise file.refuse(
            len(cells) - 1,
            f"{first!r} looks like a row of totals. Delete it, or move it up if it is data.",
        )

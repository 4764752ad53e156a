"""Tables on terminals of any width."""

from hypothesis import given
from hypothesis import strategies as st

from graphad_neo4j.cli.table_layout import TableColumn, table_lines

IDS = ["r1-5dfa949f47378056", "r1-15e96316cecff782"]
REASONS = ["9,000 left A-50; 98% came back through three accounts in 3 hours.", ""]
COLUMNS = [
    TableColumn("id", IDS, is_prose=False, is_numeric=False),
    TableColumn("reason", REASONS, is_prose=True, is_numeric=False),
    TableColumn("subgraph_id", 2 * ["dee8d826634c89f8/1/0/"], is_prose=False, is_numeric=False),
    TableColumn("size", ["4", "12"], is_prose=False, is_numeric=True),
]


@given(st.integers(1, 150))
def test_no_word_is_cut_and_no_line_is_too_long(width):
    lines = list(table_lines(COLUMNS, width))
    words = {word for column in COLUMNS for cell in column.cells for word in cell.split()}
    assert words <= set(" ".join(lines).split())
    assert max(map(len, lines)) <= max(width, len("subgraph_id: dee8d826634c89f8/1/0/"))


def test_a_narrow_table_has_prose_below_and_shared_values_above():
    assert list(table_lines(COLUMNS, 44)) == [
        "subgraph_id: dee8d826634c89f8/1/0/",
        "",
        "id                   size",
        "─────────────────────────",
        "r1-5dfa949f47378056     4",
        "    9,000 left A-50; 98% came back through",
        "    three accounts in 3 hours.",
        "r1-15e96316cecff782    12",
    ]

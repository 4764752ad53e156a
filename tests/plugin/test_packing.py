"""Values on their way between Neo4j and the worker."""

from contextlib import suppress
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphad_neo4j.errors import GraphadError
from graphad_neo4j.store.values import plain
from graphad_neo4j.worker.packing import COLUMN, LIST, Unpacker, pack
from graphad_neo4j.worker.protocol import Kind
from tests.plugin.calls import call, run

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(max_size=4),
)
VALUES = st.recursive(
    SCALARS | st.lists(SCALARS, min_size=16, max_size=40),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
AWKWARD = [None, True, 1, 1.0, -(2**63), float("inf"), "", "ü😀", [1, [None]], {"a": {}}, b"\0"]


def asked(bank, fake_worker, statement, parameters=None):
    """The one value that the plugin answers."""

    def script(line):
        line.take_call()
        _, (_, value) = line.ask("read", statement, parameters)
        answers.append(value)
        line.send(Kind.END)
        line.rest()

    answers = []
    fake_worker(script)
    call(bank, "oddball.stats")
    return answers[0]


@given(VALUES)
def test_a_value_comes_back_with_its_types(value):
    assert repr(Unpacker(pack(value)).next()) == repr(value)


def test_only_whole_columns_of_one_kind_of_number_become_arrays():
    lists = [*range(20)], [0.5] * 20, [1, 0.5] * 10, [[0.5] * 20] * 20
    found = [Unpacker(pack(each)).next(as_array=True) for each in lists]
    assert [type(each) for each in found] == [np.ndarray, np.ndarray, list, list]
    assert type(found[3][0]) is list


@settings(max_examples=500)
@given(st.data())
def test_damaged_bytes_give_a_value_or_a_plain_error(data):
    damaged = bytearray(pack([AWKWARD * 2, date(2024, 1, 1)]))
    for _ in range(data.draw(st.integers(1, 6))):
        byte = data.draw(st.integers(0, 11) | st.integers(0, 255))
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = byte
    with suppress(GraphadError):
        assert len(repr(Unpacker(bytes(damaged)).next())) < 50 * len(damaged)


@pytest.mark.parametrize("damaged", [bytes([LIST, 1, 0, 0, 0]) * 5000, bytes([COLUMN, *[255] * 4])])
def test_endless_depth_and_false_sizes_are_refused(damaged):
    with pytest.raises(GraphadError, match="damaged"):
        Unpacker(damaged).next()


def test_values_pass_through_java_unchanged(bank, fake_worker):
    values = [AWKWARD, AWKWARD * 3, ["a\0b", "c"] * 10, [""] * 20, [None] * 20, [*range(10**5)]]
    assert repr(asked(bank, fake_worker, "RETURN $values", {"values": values})) == repr(values)
    moments = [
        date(2024, 2, 29),
        datetime(2024, 1, 2, 3, 4, 5, 6),
        datetime(2024, 1, 2, tzinfo=UTC),
    ]
    found = asked(bank, fake_worker, "RETURN $values", {"values": moments})
    assert [each.to_native() for each in found] == moments


def test_the_store_sees_the_values_that_bolt_gives(bank, fake_worker, server_version):
    vector = "" if server_version == "5.26" else "vector([1.5, -2e-7], 2, FLOAT32),"
    statement = (
        "RETURN [date('2024-02-29'), localdatetime('2024-01-02T03:04:05.678'), localtime('23:59'), "
        "datetime('2024-07-01T12:00[Europe/Vienna]'), time('01:02:03-05:00'), [date('1900-01-01')],"
        f"duration('P1Y2M3DT4.5S'), duration('-PT0.25S'), point({{x: 1, y: 2}}), {vector} "
        "point({latitude: 48.2, longitude: 16.4, height: 7})] AS values"
    )
    [expected] = run(bank, statement)
    found = asked(bank, fake_worker, statement)
    assert [repr(plain(each)) for each in found] == [repr(plain(e)) for e in expected["values"]]

"""Batches that size themselves."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.connection import BatchTooLargeError


@given(st.integers(0, 300), st.integers(1, 100), st.integers(1, 100), st.integers(1, 3))
def test_every_item_is_done_once_and_in_order_whatever_fits(total, largest, fitting, threads):
    def work(batch):
        if batch.stop - batch.start > fitting:
            raise BatchTooLargeError
        return range(total)[batch]

    done = in_batches("Working", total, work, largest=largest, threads=threads)
    assert [item for batch in done for item in batch] == list(range(total))


@pytest.mark.parametrize("trouble", [BatchTooLargeError, KeyboardInterrupt])
def test_what_no_smaller_batch_cures_ends_the_work(trouble):
    tried = []

    def work(batch):
        tried.append(batch)
        raise trouble

    with pytest.raises(trouble):
        in_batches("Working", 10_000, work, largest=8, threads=2)
    assert len(tried) < 20

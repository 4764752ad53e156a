"""Batches that size themselves."""

from collections import UserDict
from threading import Event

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


def test_a_batch_is_not_sent_again_once_the_work_is_stopped(db):
    attempts, sent = [], Event()

    class Counting(UserDict):
        def keys(self):
            attempts.append(1)
            sent.set()
            return super().keys()

    def work(batch):
        if batch.start == 0:  # fails in a way that is retried, as a lost connection is
            db.connection.write("CREATE (it) DELETE it RETURN it.name", Counting(unused=1))
        assert sent.wait(120)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_batches("Working", 2, work, largest=1, threads=2)
    assert len(attempts) < 8

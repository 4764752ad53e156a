"""Where the arithmetic runs: in blocks of rows, on a torch device or spread over CPU threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from threading import RLock
from typing import TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from graphad_neo4j.arrays import Array
from graphad_neo4j.kernels import thread_count

Value = TypeVar("Value")

# torch's thread count belongs to the whole process, so only one run at a time may borrow it.
_THREAD_SETTING = RLock()


@dataclass(frozen=True)
class Backend:
    """With a pool, each thread takes whole blocks, so the number of threads changes no bit."""

    device: torch.device
    block_rows: int
    pool: ThreadPoolExecutor | None = None
    helper: ThreadPoolExecutor | None = None

    def blocks(self, count: int) -> list[slice]:
        pieces = -(-count // self.block_rows) or 1
        pieces += pieces % 2 if pieces > 1 else 0  # An odd one out would leave a core waiting.
        return [slice(*ends) for ends in pairwise(count * k // pieces for k in range(pieces + 1))]

    def each(self, work: Callable[[slice], object], count: int) -> None:
        """`work` on each block of `count` rows."""
        for _ in self._results(work, count):
            pass

    def total(self, work: Callable[[slice], list[Tensor]], count: int) -> list[Tensor]:
        """The sums of what `work` returns for each block, added in order."""
        results = self._results(work, count)
        totals = next(results)
        for parts in results:
            for total, part in zip(totals, parts, strict=True):
                total += part
        return totals

    def at_once(self, work: Callable[[Value], object], items: Iterable[Value]) -> None:
        """`work` on independent items, so that one's blocks fill the pauses between another's."""
        first, *others = items
        rest = (self.helper.map if self.helper else map)(work, others)
        work(first)
        for _ in rest:
            pass

    def tensor(self, array: Array, dtype: type = np.float32) -> Tensor:
        return torch.from_numpy(np.require(array, dtype, ["C", "W"])).to(self.device)

    def zeros(self, *shape: int) -> Tensor:
        if self.device.type == "cpu":
            # NumPy asks for huge pages, which speed up the scattered reads of a sparse product.
            return torch.from_numpy(np.zeros(shape, np.float32))
        return torch.zeros(shape, dtype=torch.float32, device=self.device)

    def _results(self, work: Callable[[slice], Value], count: int) -> Iterator[Value]:
        spread = self.pool.map if self.pool and count > self.block_rows else map
        return spread(work, self.blocks(count))


class SparseBlock:
    """Some rows of a sparse matrix. Its product is a weighted sum of embeddings per row, for which
    torch has far faster code than for its sparse tensors."""

    def __init__(self, matrix: csr_array, rows: slice, backend: Backend) -> None:
        starts = matrix.indptr[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        self.starts = backend.tensor(starts[:-1] - starts[0], np.int32)
        self.columns = backend.tensor(matrix.indices[entries], np.int32)
        self.values = backend.tensor(matrix.data[entries])

    def times(self, dense: Tensor, column_scale: Tensor | None = None) -> Tensor:
        values = self.values
        if column_scale is not None:
            values = column_scale.index_select(0, self.columns).mul_(values)
        return embedding_bag(
            self.columns, dense, self.starts, mode="sum", per_sample_weights=values
        )


class SparseMatrix:
    def __init__(self, matrix: csr_array, backend: Backend) -> None:
        self._backend = backend
        self._blocks = {
            rows.start: SparseBlock(matrix, rows, backend)
            for rows in backend.blocks(matrix.shape[0])
        }

    def __getitem__(self, rows: slice) -> SparseBlock:
        return self._blocks[rows.start]

    def times(self, dense: Tensor, out: Tensor) -> None:
        self._backend.each(lambda rows: out[rows].copy_(self[rows].times(dense)), len(out))


@contextmanager
def open_backend(device: torch.device, block_rows: int) -> Iterator[Backend]:
    """Shielded from the caller's torch settings, which are as before afterwards."""
    with torch.inference_mode(False), torch.autocast(device.type, enabled=False):
        if device.type != "cpu":
            yield Backend(device, block_rows)
            return
        with _THREAD_SETTING:
            threads = torch.get_num_threads()
            torch.set_num_threads(1)
            pool, helper = (
                ThreadPoolExecutor(count, "done", torch.set_num_threads, (1,))
                for count in (thread_count(), 1)
            )
            try:
                yield Backend(device, block_rows, pool, helper if thread_count() > 1 else None)
            finally:
                pool.shutdown(cancel_futures=True)
                helper.shutdown()
                torch.set_num_threads(threads)

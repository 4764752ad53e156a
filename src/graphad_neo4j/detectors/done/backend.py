"""Where the arithmetic runs: block by block, on CPU threads or on one torch device."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import RLock
from typing import TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from graphad_neo4j.arrays import Array
from graphad_neo4j.detectors.done import kernels
from graphad_neo4j.kernels import thread_count

Value = TypeVar("Value")

# torch's thread count belongs to the whole process, so only one run at a time may borrow it.
_THREAD_SETTING = RLock()


class DeviceMatrix:
    """A sparse matrix in plain torch operations, which run on any device."""

    def __init__(self, matrix: csr_array, backend: Backend) -> None:
        self._blocks = {}
        for rows in backend.blocks(matrix.shape[0]):
            block = matrix[rows].sorted_indices()
            with warnings.catch_warnings(action="ignore"):  # torch calls this layout a beta
                self._blocks[rows.start] = torch.sparse_csr_tensor(
                    torch.from_numpy(block.indptr),
                    torch.from_numpy(block.indices),
                    backend.tensor(block.data),
                    block.shape,
                    device=backend.device,
                )

    def multiply(self, rows: slice, dense: Tensor, out: Tensor) -> None:
        out.copy_(self._blocks[rows.start] @ dense)

    def code_gaps(self, rows: slice, codes: Tensor, pull: Tensor) -> tuple[Tensor, Tensor]:
        """Σⱼ aᵢⱼ ‖hᵢ − hⱼ‖² and Σⱼ aᵢⱼ (pullᵢ + pullⱼ)(hᵢ − hⱼ), expanded into products."""
        block, own, own_pull = self._blocks[rows.start], codes[rows], pull[rows, None]
        lengths = codes.square().sum(1)
        sums = block @ torch.stack([torch.ones_like(pull), pull, lengths], dim=1)
        degree, pulled, neighbour_lengths = sums.split(1, dim=1)
        near = block @ codes
        squares = (own * (degree * own - 2 * near)).sum(1) + neighbour_lengths[:, 0]
        force = (own_pull * degree + pulled) * own - own_pull * near
        return squares.clamp_(min=0), force.sub_(block @ (pull[:, None] * codes))


class CpuMatrix(DeviceMatrix):
    """The same through compiled loops, several times faster than torch's on a CPU."""

    def __init__(self, matrix: csr_array, backend: Backend) -> None:
        self._starts = matrix.indptr.astype(np.int64, copy=False)
        self._entries = (
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
        )

    def multiply(self, rows: slice, dense: Tensor, out: Tensor) -> None:
        starts = self._starts[rows.start : rows.stop + 1]
        kernels.sparse_product(starts, *self._entries, dense.numpy(), out.numpy())

    def code_gaps(self, rows: slice, codes: Tensor, pull: Tensor) -> tuple[Tensor, Tensor]:
        starts = self._starts[rows.start : rows.stop + 1]
        squares, force = torch.zeros_like(codes[rows]), torch.zeros_like(codes[rows])
        arrays = codes.numpy(), pull.numpy(), squares.numpy(), force.numpy()
        kernels.code_gaps(starts, *self._entries, rows.start, *arrays)
        return squares.sum(1), force


class Backend:
    """Blocks in turn, on any device."""

    def __init__(self, device: torch.device, block_rows: int) -> None:
        self.device, self.block_rows = device, block_rows

    def blocks(self, count: int) -> list[slice]:
        size = self.block_rows
        return [slice(first, min(first + size, count)) for first in range(0, count, size)]

    def results(self, work: Callable[[slice], Value], count: int) -> Iterator[Value]:
        """`work` on each block of `count` rows, in order."""
        return map(work, self.blocks(count))

    def each(self, work: Callable[[slice], object], count: int) -> None:
        for _ in self.results(work, count):
            pass

    def total(self, work: Callable[[slice], list[Tensor]], count: int) -> list[Tensor]:
        """The sums of what `work` returns, added in order so that threads change no bit."""
        results = self.results(work, count)
        totals = next(results)
        for parts in results:
            for total, part in zip(totals, parts, strict=True):
                total += part
        return totals

    def matrix(self, matrix: csr_array) -> DeviceMatrix:
        return DeviceMatrix(matrix, self)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.require(array, np.float32, ["C", "W"])).to(self.device)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float32, device=self.device)


class CpuBackend(Backend):
    """A block per thread. Blocks fit the cache, and do not depend on the number of threads."""

    def __init__(self, block_rows: int, pool: ThreadPoolExecutor) -> None:
        super().__init__(torch.device("cpu"), block_rows)
        self._pool = pool

    def results(self, work: Callable[[slice], Value], count: int) -> Iterator[Value]:
        spread = self._pool.map if count > self.block_rows else map
        return spread(work, self.blocks(count))

    def matrix(self, matrix: csr_array) -> DeviceMatrix:
        return CpuMatrix(matrix, self)

    def zeros(self, *shape: int) -> Tensor:
        # NumPy asks for huge pages, which speed up the scattered reads of a sparse product.
        return torch.from_numpy(np.zeros(shape, np.float32))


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
            pool = ThreadPoolExecutor(thread_count(), "done", torch.set_num_threads, (1,))
            try:
                yield CpuBackend(block_rows, pool)
            finally:
                pool.shutdown(cancel_futures=True)
                torch.set_num_threads(threads)

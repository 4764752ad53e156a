"""What the two autoencoders read. Both see their rows only through products with a thin table."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from graphad_neo4j.arrays import Array, Bools, Floats, Ints
from graphad_neo4j.detectors.done.backend import Backend, SparseMatrix
from graphad_neo4j.detectors.done.products import product, transposed_product
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.feature_parts import Matrix

WALK = (0.7, 0.21, 0.063, 0.027)
_PROBES = 64
_EXACT_WALK_UP_TO = 2048
_LIGHTEST_LINK = 1e-3


def link_matrix(graph: Graph, use_weights: bool) -> csr_array:
    """Symmetric. Weights count by their logarithm, or one large payment would hide all others."""
    starts, neighbours, weights = graph.undirected
    values = np.ones(len(weights), np.float32)
    if use_weights and graph.weighted and weights.any():
        relative = np.minimum(weights / np.median(weights[weights > 0]), 1e300)
        values = np.log2(1 + relative).clip(_LIGHTEST_LINK).astype(np.float32)
    # With 64-bit row starts, SciPy would copy the neighbours to 64 bits too.
    starts = starts.astype(np.int32) if len(values) < 2**31 else starts
    return csr_array((values, neighbours, starts), shape=(graph.node_count,) * 2)


def inverse(values: Array) -> Floats:
    """1 / x, and 0 for 0."""
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


class Rows(ABC):
    """A matrix X. The encoder reads `read[i]`·Xᵢ, and the decoder rebuilds `target[i]`·Xᵢ."""

    backend: Backend
    shape: tuple[int, int]
    read: Tensor
    target: Tensor
    squares: Tensor
    """The squared length of each target row."""

    @abstractmethod
    def times(self, table: Tensor, out: Tensor) -> None:
        """X · table."""

    @abstractmethod
    def transposed_times(self, per_node: Tensor, out: Tensor) -> None:
        """Xᵀ · per_node."""


class Links(Rows):
    """Adjacency rows: read as a mean and rebuilt at length 1, so that degree itself is no error.

    Only the columns of `known` nodes count: the others have no weights in the model.
    """

    def __init__(self, links: csr_array, known: Bools, backend: Backend) -> None:
        self.backend, self.shape = backend, links.shape
        self.matrix = SparseMatrix(links, backend)
        degree = links.sum(axis=1)
        self.degree, self.per_degree = backend.tensor(degree), backend.tensor(inverse(degree))
        mask = known.astype(np.float32)
        self._set_scales(links @ mask, links.power(2) @ mask)

    def _set_scales(self, sums: Floats, squares: Floats) -> None:
        self.read = self.backend.tensor(inverse(sums))
        self.target = self.backend.tensor(np.sqrt(inverse(squares)) * (sums > 0))
        self.squares = self.backend.tensor(sums > 0)

    def neighbour_mean(self, per_node: Tensor) -> Tensor:
        out = self.backend.zeros(*per_node.shape)
        self.matrix.times(per_node, out)
        return out.mul_(self.per_degree[:, None])

    def times(self, table: Tensor, out: Tensor) -> None:
        self.matrix.times(table, out)

    def transposed_times(self, per_node: Tensor, out: Tensor) -> None:
        self.matrix.times(per_node, out)


class Walk(Links):
    """The authors' restarting walk Σ WALK[k]·Mᵏ, with M the row-normalised adjacency."""

    def __init__(self, links: csr_array, known: Bools, backend: Backend) -> None:
        super().__init__(links, known, backend)
        sums = backend.zeros(len(known), 1)
        self.times(backend.tensor(known[:, None]), sums)
        linked = np.diff(links.indptr) > 0
        self._set_scales(sums[:, 0].cpu().numpy() * linked, self._row_squares(links, known))

    def times(self, table: Tensor, out: Tensor) -> None:
        torch.mul(table, WALK[-1], out=out)
        for share in WALK[-2::-1]:
            torch.add(self.neighbour_mean(out), table, alpha=share, out=out)

    def transposed_times(self, per_node: Tensor, out: Tensor) -> None:
        torch.mul(per_node, WALK[-1], out=out)
        for share in WALK[-2::-1]:
            self.matrix.times(out * self.per_degree[:, None], out)
            out.add_(per_node, alpha=share)

    def _row_squares(self, links: csr_array, known: Bools) -> Floats:
        """Exact on small graphs. Else the first two steps are exact, and probes add the rest."""
        count, backend = len(known), self.backend
        if count <= _EXACT_WALK_UP_TO:
            walked = backend.zeros(count, count)
            self.times(backend.tensor(np.diag(known)), walked)
            return walked.square().sum(1).cpu().numpy()
        step_squares = (links.power(2) @ known) * inverse(links.sum(axis=1)) ** 2
        squares: Floats = WALK[0] ** 2 * known + WALK[1] ** 2 * step_squares
        rest, walked = np.zeros(count), backend.zeros(count, _PROBES // 4)
        random = np.random.default_rng(0)
        for _ in range(4):
            signs = 2 * random.integers(2, size=walked.shape, dtype=np.int8) - 1
            probes = backend.tensor(signs * known[:, None])
            self.times(probes, walked)
            near = self.neighbour_mean(probes).mul_(WALK[1]).add_(probes, alpha=WALK[0])
            rest += (walked.square() - near.square_()).sum(1).cpu().numpy()
        return np.asarray(squares + rest.clip(0) / _PROBES)


class Attributes(Rows):
    """Feature rows minus the mean of their kind, which is never subtracted from a sparse matrix.

    The encoder reads a row longer than `reach` as if it had that length. A wild value then shows
    as its own node's error, and does not make the neighbours odd.
    """

    def __init__(
        self,
        features: Matrix,
        kinds: Ints,
        means: Floats,
        variety: float,
        reach: float,
        backend: Backend,
    ) -> None:
        self.backend, self.shape = backend, (features.shape[0], features.shape[1])
        squares, unit = centred_squares(features, kinds, means), max(variety, 1)
        self.squares = backend.tensor(squares / unit**2)
        self.target = backend.tensor(np.full(len(kinds), 1 / unit))
        self.read = backend.tensor(reach / np.maximum(np.sqrt(squares), reach) / unit)
        self._dense: Tensor | None = None
        if isinstance(features, csr_array):
            self._sparse = [SparseMatrix(rows, backend) for rows in (features, features.T.tocsr())]
            self._kinds = backend.tensor(kinds, np.int64)
            self._means = backend.tensor(means)
        else:
            self._dense = backend.tensor(features - means[kinds])

    def times(self, table: Tensor, out: Tensor) -> None:
        backend, dense = self.backend, self._dense
        if dense is not None:
            backend.each(lambda rows: out[rows].copy_(product(dense[rows], table)), len(out))
            return
        self._sparse[0].times(table, out)
        offsets = self._means @ table
        backend.each(lambda rows: out[rows].sub_(offsets[self._kinds[rows]]), len(out))

    def transposed_times(self, per_node: Tensor, out: Tensor) -> None:
        backend, dense = self.backend, self._dense
        if dense is not None:
            (total,) = backend.total(
                lambda rows: [transposed_product(dense[rows], per_node[rows])], len(dense)
            )
            out.copy_(total)
            return
        self._sparse[1].times(per_node, out)
        sums = backend.zeros(len(self._means), out.shape[1]).index_add_(0, self._kinds, per_node)
        out.sub_(self._means.T @ sums)


def kind_means(features: Matrix, kinds: Ints) -> Floats:
    count = len(kinds)
    shares = csr_array((1 / np.bincount(kinds)[kinds], (kinds, np.arange(count))))
    means = shares @ features
    return np.asarray(means.toarray() if isinstance(means, csr_array) else means, np.float32)


def centred_squares(features: Matrix, kinds: Ints, means: Floats) -> Floats:
    """Each row's squared distance from the mean of its kind."""
    if not isinstance(features, csr_array):
        centred = features - means[kinds]
        return np.asarray(np.einsum("ij,ij->i", centred, centred))
    owners = np.repeat(np.arange(len(kinds)), np.diff(features.indptr))
    values, centres = features.data.astype(np.float64), means.astype(np.float64)
    own = np.bincount(
        owners, values * (values - 2 * centres[kinds[owners], features.indices]), len(kinds)
    )
    return np.asarray((own + np.square(centres).sum(axis=1)[kinds]).clip(0))

"""The products that large blocks take, against plain ones in double precision."""

import pytest
import torch
from torch.testing import assert_close

from graphad_neo4j.detectors.done.products import product, transposed_product


@pytest.mark.parametrize("shape", [(5, 3, 2), (3001, 64, 64), (6000, 33, 47), (400, 900, 16)])
def test_products_equal_the_plain_ones(shape):
    count, inner, outer = shape
    random = torch.Generator().manual_seed(0)
    rows, others, weights = (
        torch.randn(size, generator=random)
        for size in ((count + 7, inner), (count, outer), (inner + 1, outer))
    )
    rows, matrix, bias = rows[7:], weights[:-1], weights[-1]
    for found, expected in (
        (product(rows, matrix, bias), rows.double() @ matrix.double() + bias),
        (product(others, matrix.T), others.double() @ matrix.double().T),
        (transposed_product(rows, others), rows.double().T @ others.double()),
    ):
        assert_close(found.double(), expected, rtol=1e-4, atol=1e-3)

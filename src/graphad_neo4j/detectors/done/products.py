"""Products of a block of rows with a thin matrix, which take half of an epoch.

On a CPU they are put as 1 × 1 convolutions. torch hands those to oneDNN, which uses the widest
instructions of any processor, while its matrix product goes to MKL, which does so only on Intel's.
"""

import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear
from torch.nn.grad import conv2d_weight

# It means nothing to a 1 × 1 kernel, but without it torch keeps oneDNN for several threads.
_DILATION = 2
# Below these sizes, a convolution's overhead is more than it saves.
_FEWEST_MULTIPLICATIONS, _FEWEST_COLUMNS = 5_000_000, 16


def product(rows: Tensor, matrix: Tensor, bias: Tensor | None = None) -> Tensor:
    """rows · matrix + bias."""
    if not _convolves(rows, matrix.shape[1]):
        return linear(rows, matrix.T, bias)
    image = conv2d(_image(rows), matrix.T.view(*matrix.shape[::-1], 1, 1), bias, dilation=_DILATION)
    return image.as_strided((rows.shape[0], matrix.shape[1]), (image.stride(3), image.stride(1)))


def transposed_product(left: Tensor, right: Tensor) -> Tensor:
    """leftᵀ · right."""
    if not _convolves(left, right.shape[1]):
        return left.T @ right
    shape = left.shape[1], right.shape[1]
    kernel: Tensor = conv2d_weight(  # type: ignore[no-untyped-call]
        _image(right), (*shape, 1, 1), _image(left), dilation=_DILATION
    )
    return kernel.reshape(shape)


def _convolves(rows: Tensor, columns: int) -> bool:
    return (
        rows.numel() * columns >= _FEWEST_MULTIPLICATIONS
        and min(*rows.shape, columns) >= _FEWEST_COLUMNS
        and rows.is_cpu
        and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    )


def _image(rows: Tensor) -> Tensor:
    """The same memory as an image one pixel high, with a pixel per row and a channel per column."""
    (count, columns), (row, column) = rows.shape, rows.stride()
    return rows.as_strided((1, columns, 1, count), (count * row, column, count * row, row))

"""The layers, with their gradients written out: a block's activations never outlive the block."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu_

from graphad_neo4j.detectors.done.inputs import Rows
from graphad_neo4j.detectors.done.products import product, transposed_product

SLOPE = 0.2


@dataclass
class Layers:
    """x → leaky_relu(x·W + b), repeated. Each of `weights` is W with b as its last row."""

    weights: list[Tensor]

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """The input and every layer's output."""
        trace = [inputs]
        for weight in self.weights:
            trace.append(leaky_relu_(product(trace[-1], weight[:-1], weight[-1]), SLOPE))
        return trace

    def backward(self, trace: list[Tensor], gradient: Tensor) -> tuple[Tensor, list[Tensor]]:
        """From the gradient at the output, those at the input and at the weights."""
        gradients: list[Tensor] = []
        for layer, weight in reversed(list(enumerate(self.weights))):
            gradient = through_activation(gradient, trace[layer + 1])
            at_weight = transposed_product(trace[layer], gradient)
            gradients.insert(0, torch.cat([at_weight, gradient.sum(0, True)]))
            gradient = product(gradient, weight[:-1].T)
        return gradient, gradients


def through_activation(gradient: Tensor, output: Tensor) -> Tensor:
    before: Tensor = torch.ops.aten.leaky_relu_backward(gradient, output, SLOPE, True)
    return before


class Autoencoder:
    """Rebuilds row x as W·z. The error needs no rebuilt row: ‖x‖² − 2 (x·W)·z + zᵀ(WᵀW)z.

    The `first` layer's weights, and the `last` layer's, W, have a row per column of the input.
    """

    def __init__(
        self, rows: Rows, first: Tensor, encoder: Layers, decoder: Layers, last: Tensor
    ) -> None:
        self.rows, self.first, self.last = rows, first, last
        self.encoder, self.decoder = encoder, decoder
        self.hidden, self.matched, self.codes = (
            rows.backend.zeros(rows.shape[0], first.shape[1]) for _ in range(3)
        )
        self.code_squares = rows.backend.zeros(rows.shape[0])

    @property
    def inner_weights(self) -> list[Tensor]:
        return [*self.encoder.weights, *self.decoder.weights]

    def encode(self) -> None:
        """Bring the codes, x·W (`matched`) and WᵀW (`gram`) up to date with the weights."""
        backend, last = self.rows.backend, self.last
        self.rows.times(self.first, self.hidden)
        self.rows.times(last, self.matched)
        (self.gram,) = backend.total(
            lambda rows: [transposed_product(last[rows], last[rows])], len(last)
        )

        def encode_block(rows: slice) -> None:
            hidden = leaky_relu_(self.hidden[rows].mul_(self.rows.read[rows, None]), SLOPE)
            self.codes[rows] = codes = self.encoder.forward(hidden)[-1]
            self.code_squares[rows] = row_dots(codes, codes)

        backend.each(encode_block, len(self.codes))

    def rebuild(self, rows: slice) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Each row's squared error, half its gradient at z, and the decoder's trace up to z."""
        trace = self.decoder.forward(self.codes[rows])
        matched = self.matched[rows].mul_(self.rows.target[rows, None])
        slope = product(trace[-1], self.gram).sub_(matched)
        change = torch.sub(slope, matched, out=matched).mul_(trace[-1]).sum(1)
        return change.add_(self.rows.squares[rows]).clamp_(min=0), slope, trace

    def rebuilt_share(self) -> float:
        """How much of the median row's squared length is rebuilt."""
        self.encode()
        blocks = self.rows.backend.blocks(len(self.codes))
        errors = torch.cat([self.rebuild(rows)[0] for rows in blocks])
        return 1 - float((errors / self.rows.squares.clamp(min=1e-12)).median())

    def backward(
        self, rows: slice, weight: Tensor, slope: Tensor, trace: list[Tensor], at_codes: Tensor
    ) -> list[Tensor]:
        """Half the gradients of the inner layers, then Σ weight·z zᵀ.

        `at_codes` is half the other terms' gradient. `hidden` and `matched` are overwritten: times
        the transposed input, they give half the first layer's gradient, and Σ weight·x zᵀ.
        """
        weight, hidden, matched = weight[:, None], self.hidden[rows], self.matched[rows]
        gradient, decoder = self.decoder.backward(trace, slope.mul_(weight))
        # The codes are kept, so only the layers between the first and the last are run again.
        inner = Layers(self.encoder.weights[:-1]).forward(hidden)
        gradient, encoder = self.encoder.backward([*inner, trace[0]], gradient.add_(at_codes))
        torch.mul(through_activation(gradient, hidden), self.rows.read[rows, None], out=hidden)
        moments = transposed_product(torch.mul(trace[-1], weight, out=matched), trace[-1])
        matched.mul_(self.rows.target[rows, None])
        return [*encoder, *decoder, moments]


def row_dots(left: Tensor, right: Tensor) -> Tensor:
    return (left * right).sum(1)

"""The layers, with their gradients written out: a block's activations never outlive the block."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu_

from graphad_neo4j.detectors.done.inputs import Rows

SLOPE = 0.2


@dataclass
class Layers:
    """x → leaky_relu(x·W + b), repeated. Each of `weights` is W with b as its last row."""

    weights: list[Tensor]

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """The input and every layer's output."""
        trace = [inputs]
        for weight in self.weights:
            trace.append(leaky_relu_(torch.addmm(weight[-1], trace[-1], weight[:-1]), SLOPE))
        return trace

    def backward(self, trace: list[Tensor], gradient: Tensor) -> tuple[Tensor, list[Tensor]]:
        """From the gradient at the output, those at the input and at the weights."""
        gradients: list[Tensor] = []
        for layer, weight in reversed(list(enumerate(self.weights))):
            gradient = through_activation(gradient, trace[layer + 1])
            gradients.insert(0, torch.cat([trace[layer].T @ gradient, gradient.sum(0, True)]))
            gradient = gradient @ weight[:-1].T
        return gradient, gradients


def through_activation(gradient: Tensor, output: Tensor) -> Tensor:
    before: Tensor = torch.ops.aten.leaky_relu_backward(gradient, output, SLOPE, True)
    return before


class Autoencoder:
    """Rebuilds row x as W·z. The error needs no rebuilt row: ‖x‖² − 2 (x·W)·z + zᵀ(WᵀW)z.

    `table` has a row per input column: the first layer's weights, then the last layer's, W. One
    product of the inputs with it therefore serves both ends.
    """

    def __init__(self, rows: Rows, table: Tensor, encoder: Layers, decoder: Layers) -> None:
        self.rows, self.table, self.encoder, self.decoder = rows, table, encoder, decoder
        self.width = table.shape[1] // 2
        self.first, self.last = table[:, : self.width], table[:, self.width :]
        self.projected = rows.backend.zeros(rows.shape[0], 2 * self.width)
        self.codes = rows.backend.zeros(rows.shape[0], self.width)

    def encode(self) -> None:
        """Bring `projected`, `codes` and `gram` up to date with the weights."""
        backend, last = self.rows.backend, self.last
        self.rows.times(self.table, self.projected)
        (self.gram,) = backend.total(lambda rows: [last[rows].T @ last[rows]], len(last))

        def encode_block(rows: slice) -> None:
            hidden = self.projected[rows, : self.width]
            leaky_relu_(hidden.mul_(self.rows.read[rows, None]), SLOPE)
            self.codes[rows] = self.encoder.forward(hidden)[-1]

        backend.each(encode_block, len(self.codes))

    def rebuild(self, rows: slice) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Each row's squared error, half its gradient at z, and the decoder's trace up to z."""
        trace = self.decoder.forward(self.codes[rows])
        matched = self.projected[rows, self.width :] * self.rows.target[rows, None]
        slope = torch.addmm(matched, trace[-1], self.gram, beta=-1)
        change = torch.sub(slope, matched, out=matched).mul_(trace[-1]).sum(1)
        return (self.rows.squares[rows] + change).clamp_(min=0), slope, trace

    def backward(
        self, rows: slice, weight: Tensor, slope: Tensor, trace: list[Tensor], at_codes: Tensor
    ) -> list[Tensor]:
        """Half the gradients of the inner layers, then Σ weight·z zᵀ.

        `at_codes` is half the other terms' gradient. The rows of `projected` are replaced by what
        the transposed inputs turn into half the first layer's gradient, and into Σ weight·x zᵀ.
        """
        weight = weight[:, None]
        gradient, decoder = self.decoder.backward(trace, slope.mul_(weight))
        hidden, matched = self.projected[rows].split(self.width, dim=1)
        # The codes are kept, so only the layers between the first and the last are run again.
        inner = Layers(self.encoder.weights[:-1]).forward(hidden)
        gradient, encoder = self.encoder.backward([*inner, trace[0]], gradient.add_(at_codes))
        torch.mul(through_activation(gradient, hidden), self.rows.read[rows, None], out=hidden)
        moments = torch.mul(trace[-1], weight, out=matched).T @ trace[-1]
        matched.mul_(self.rows.target[rows, None])
        return [*encoder, *decoder, moments]

    @property
    def inner_weights(self) -> list[Tensor]:
        return [*self.encoder.weights, *self.decoder.weights]

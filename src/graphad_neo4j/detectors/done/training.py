"""Training: steps on the weights with the scores fixed, in turn with setting the scores."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from graphad_neo4j import progress
from graphad_neo4j.detectors.done.network import Autoencoder
from graphad_neo4j.detectors.done.objective import Objective
from graphad_neo4j.detectors.done.products import product

_INNER_RATE = 0.0005
# The discriminator starts from nothing, while the autoencoders start close to their end.
_ADVERSARY_RATE = 0.1
# If it went on sharpening, the codes would run from it until their gap said nothing about a node.
_ADVERSARY_FREE_STEPS, _ADVERSARY_KEPT = 20, 0.7
# For the structure's and the attributes' first layer, in units of its weights' size.
_FIRST_RATES = (0.05, 0.02)
_MOMENTUM, _SCALE_MEMORY = 0.8, 0.99
# The penalty on the last layer. Without it, codes could meet homophily just by shrinking.
RIDGE = 1.0
_PATIENCE = 3


class Adam:
    """Adam for one tensor, able to update a block of its rows at a time."""

    def __init__(self, weights: Tensor, rate: float) -> None:
        self.weights, self.rate = weights, rate
        self.mean, self.square = weights.new_zeros(2, *weights.shape)

    def update(self, gradient: Tensor, step: int, rows: slice = slice(None)) -> None:
        mean = self.mean[rows].lerp_(gradient, 1 - _MOMENTUM)
        square = self.square[rows].mul_(_SCALE_MEMORY)
        square.addcmul_(gradient, gradient, value=1 - _SCALE_MEMORY)
        rate = self.rate * math.sqrt(1 - _SCALE_MEMORY**step) / (1 - _MOMENTUM**step)
        # Gradients are sums over nodes. Those that are mere rounding error must move nothing.
        self.weights[rows].addcdiv_(mean, square.sqrt().add_(1e-4), value=-rate)


class SideTrainer:
    """Adam for all layers but the last, which is linear and so is solved for exactly."""

    def __init__(self, side: Autoencoder, first_rate: float) -> None:
        self.side = side
        size = float(torch.linalg.vector_norm(side.first)) / math.sqrt(side.first.numel())
        self.first = Adam(side.first, first_rate * size)
        self.inner = [Adam(weights, _INNER_RATE) for weights in side.inner_weights]
        self.sums = side.rows.backend.zeros(*side.first.shape)

    def solve_last(self, moments: Tensor) -> None:
        side, width = self.side, len(moments)
        moments.diagonal().add_(RIDGE * len(side.codes) / width)
        solution = torch.linalg.inv(moments.double()).float()
        side.rows.transposed_times(side.matched, self.sums)
        side.rows.backend.each(
            lambda rows: side.last[rows].copy_(product(self.sums[rows], solution)), len(self.sums)
        )

    def descend(self, gradients: list[Tensor], step: int) -> None:
        side = self.side
        side.rows.transposed_times(side.hidden, self.sums)
        side.rows.backend.each(
            lambda rows: self.first.update(self.sums[rows], step, rows), len(self.sums)
        )
        for adam, gradient in zip(self.inner, gradients, strict=True):
            adam.update(gradient, step)


class Trainer:
    def __init__(self, objective: Objective, keep_attributes: bool = False) -> None:
        self.objective = objective
        self.sides = [
            SideTrainer(*pair) for pair in zip(objective.sides, _FIRST_RATES, strict=True)
        ][: 1 if keep_attributes else 2]
        adversary = objective.discriminator.weights if objective.discriminator else []
        self.adversary = [Adam(weights, _ADVERSARY_RATE) for weights in adversary]

    def epoch(self, step: int | None) -> float:
        """One pass over the graph; returns the mean loss. Without a step, only last layers move."""
        objective = self.objective
        totals = objective.evaluate()

        def improve(place: int) -> None:
            side = self.sides[place]
            first = place * (len(side.inner) + 1)
            *gradients, moments = totals[first : first + len(side.inner) + 1]
            side.solve_last(moments)
            if step:
                side.descend(gradients, step)

        objective.backend.at_once(improve, range(len(self.sides)))
        if step:
            # The adversary's gradients come last.
            for adam, gradient in zip(self.adversary[::-1], totals[::-1], strict=False):
                if step > _ADVERSARY_FREE_STEPS:
                    adam.weights.mul_(_ADVERSARY_KEPT)
                adam.update(gradient, step)
        errors = objective.errors()
        loss = float((errors * objective.emphasis).sum()) / objective.count
        objective.emphasis = emphasis(errors)
        return loss


def emphasis(errors: Tensor) -> Tensor:
    """log(1 / score), over log(nodes) so that it is near 1 on graphs of any size."""
    count = errors.shape[1]
    # The floor keeps a node without any error from weighing infinitely much.
    relative = (errors / errors.mean(1, keepdim=True).clamp_(min=1e-30)).clamp_(min=0.01)
    return (math.log(count) - relative.log_()).clamp_(min=0) / math.log(max(count, 2))


def train(
    objective: Objective, epochs: int, tolerance: float, keep_attributes: bool = False
) -> list[float]:
    """Each epoch's loss, until an epoch changes it by less than `tolerance` of its whole fall."""
    trainer, losses = Trainer(objective, keep_attributes), []
    with progress.step("Training DONE", epochs) as advance:
        trainer.epoch(None)
        for step in range(1, epochs + 1):
            losses.append(trainer.epoch(step))
            advance(1)
            recent, fall = losses[-_PATIENCE - 1 :], losses[0] - min(losses)
            if step > _PATIENCE and max(recent) - min(recent) < tolerance * _PATIENCE * fall:
                advance(epochs - step)
                break
        trainer.epoch(None)
    return losses

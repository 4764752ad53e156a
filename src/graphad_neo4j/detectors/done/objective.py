"""DONE's five terms and their gradients, in one pass over blocks of rows."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from graphad_neo4j.detectors.done.inputs import Links
from graphad_neo4j.detectors.done.network import Autoencoder, Layers, row_dots

STRUCTURE, ATTRIBUTE, COMBINED = range(3)
# The score that each term belongs to: proximity and homophily twice, then the gap between codes.
SCORE_OF_TERM = (STRUCTURE, STRUCTURE, ATTRIBUTE, ATTRIBUTE, COMBINED)


@dataclass
class Discriminator:
    """AdONE's adversary. Its logit is high for what it takes for a structure code."""

    hidden: Layers
    last: Tensor

    @property
    def weights(self) -> list[Tensor]:
        return [*self.hidden.weights, self.last]

    def judge(self, codes: Tensor, truth: float, weight: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Cross-entropy's gradients: at the codes for the wrong answer, at itself for the right."""
        trace = self.hidden.forward(codes)
        belief = torch.sigmoid(trace[-1] @ self.last)
        fooled = ((belief - (1 - truth)) * weight)[:, None] * self.last
        mistake = (belief - truth) * (weight > 0)
        own = self.hidden.backward(trace, mistake[:, None] * self.last)[1]
        return self.hidden.backward(trace, fooled)[0], [*own, trace[-1].T @ mistake]


class Objective:
    """Σᵢ Σ_terms α · emphasis[score of the term, i] · term[i]."""

    def __init__(
        self,
        links: Links,
        sides: tuple[Autoencoder, Autoencoder],
        alphas: list[float],
        discriminator: Discriminator | None = None,
    ) -> None:
        self.links, self.sides, self.discriminator = links, sides, discriminator
        self.alphas, self.backend, self.count = alphas, links.backend, links.shape[0]
        self.terms = self.backend.zeros(5, self.count)
        self.emphasis = self.backend.zeros(3, self.count).add_(1)

    def errors(self) -> Tensor:
        """Per score and node, the weighted sum of its terms."""
        errors = self.backend.zeros(3, self.count)
        for score, alpha, term in zip(SCORE_OF_TERM, self.alphas, self.terms, strict=True):
            errors[score].add_(term, alpha=alpha)
        return errors

    def evaluate(self) -> list[Tensor]:
        """Update `terms`. Returns what each side's `backward` does, then the adversary's part."""
        self.backend.at_once(Autoencoder.encode, self.sides)
        pulls = [
            self.emphasis[score] * self.links.per_degree * self.alphas[2 * score + 1]
            for score in (STRUCTURE, ATTRIBUTE)
        ]
        scalars = torch.stack([*pulls, *(side.code_squares for side in self.sides)], dim=1)
        return self.backend.total(lambda rows: self._block(rows, pulls, scalars), self.count)

    def _block(self, rows: slice, pulls: list[Tensor], scalars: Tensor) -> list[Tensor]:
        # A node without links has no structure to rebuild, or to agree with.
        linked = self.links.squares[rows]
        gap = self.sides[STRUCTURE].codes[rows] - self.sides[ATTRIBUTE].codes[rows]
        self.terms[4, rows] = row_dots(gap, gap) * linked
        agreement = self.alphas[4] * self.emphasis[COMBINED, rows] * linked
        neighbour_sums = self.links.matrix[rows].times(scalars)
        totals, verdicts = [], []
        for score, side in enumerate(self.sides):
            error, slope, trace = side.rebuild(rows)
            weight = self.alphas[2 * score] * self.emphasis[score, rows]
            if score == STRUCTURE:
                error, weight = error * linked, weight * linked
            self.terms[2 * score, rows] = error
            self.terms[2 * score + 1, rows], force = self._homophily(
                rows, side, pulls[score], neighbour_sums[:, score], neighbour_sums[:, 2 + score]
            )
            if self.discriminator is None:
                force.addcmul_(gap, agreement[:, None], value=1 if score == STRUCTURE else -1)
            else:
                fooling, verdict = self.discriminator.judge(trace[0], 1 - score, agreement)
                force.add_(fooling, alpha=0.5)
                verdicts.append(verdict)
            totals += side.backward(rows, weight, slope, trace, force)
        return totals + [first + second for first, second in zip(*verdicts, strict=True)]

    def _homophily(
        self, rows: slice, side: Autoencoder, pull: Tensor, near_pull: Tensor, near_squares: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The mean of ‖hᵢ − hⱼ‖² over neighbours j, and half the gradient of all such terms at hᵢ,
        Σⱼ aᵢⱼ (pullᵢ + pullⱼ)(hᵢ − hⱼ). Both are expanded into sums over neighbours."""
        block, own = self.links.matrix[rows], side.codes[rows]
        degree, near = self.links.degree[rows], block.times(side.codes)
        squares = degree * side.code_squares[rows] + near_squares - 2 * row_dots(own, near)
        force = own * (pull[rows] * degree + near_pull)[:, None]
        force.addcmul_(near, pull[rows, None], value=-1).sub_(block.times(side.codes, pull))
        return squares.mul_(self.links.per_degree[rows]).clamp_(min=0), force

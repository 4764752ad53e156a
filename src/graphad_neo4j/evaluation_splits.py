"""Which labels the classifier may learn from, and which nodes all methods are tested on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from graphad_neo4j.arrays import Bools, Floats
from graphad_neo4j.detectors.classifier import past
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.selection import Moment
from graphad_neo4j.options import Options

# Of the relationships. With fewer before the cut, the nodes were there from the start.
_LEAST_PAST = 0.1


@dataclass(frozen=True)
class Split:
    held_out: Bools
    """The nodes whose labels are hidden, and which are tested if they have one."""
    how: str
    known_at: float | str | None = None


class Evaluating(Options):
    split: Literal["random", "time"] | None = Field(
        default=None,
        description="Test on a random part of the known nodes, or on those that appeared last. By "
        "default by time, if there are times and the nodes appear little by little.",
    )
    test_share: float = Field(
        default=0.5, gt=0, lt=1, description="The share of the known nodes to test on."
    )
    split_at: Moment = Field(
        default=None,
        description="Test on the nodes whose first relationship is at this time or later.",
    )
    k: int | None = Field(
        default=None,
        ge=1,
        description="How many of the highest tested nodes count for recall. By default, as many "
        "as there are anomalies among them.",
    )

    @model_validator(mode="after")
    def _one_way_to_split(self) -> Self:
        by_share = self.split == "random" or "test_share" in self.model_fields_set
        if self.split_at is not None and by_share:
            raise ValueError("'split_at' sets the split, so leave out 'split' and 'test_share'.")
        return self

    def split_of(self, graph: Graph, truth: Floats, seed: int, *, learns: bool) -> Split:
        """`learns` says whether any method uses labels."""
        if self.split_at is not None:
            return _at(graph, self.split_at)
        if not learns and not self.model_fields_set & {"split", "test_share"}:
            return Split(np.ones(len(truth), bool), "the known nodes, as no method learns")
        if self.split == "random" or (self.split is None and graph.time is None):
            return self._at_random(truth, seed, "")
        first, times = past.first_seen(graph), past.clock(graph)
        arrivals = first[~np.isnan(truth) & np.isfinite(first)]
        if graph.time is None or len(arrivals) == 0:
            if self.split is None:
                return self._at_random(truth, seed, ", as none has a relationship with a time")
            raise InputError(
                "A split by time needs --time (time=), and known nodes with relationships that "
                "have one."
            )
        cut = np.quantile(arrivals, 1 - self.test_share, method="higher")
        if self.split is None and np.mean(times[~np.isnan(times)] < cut) < _LEAST_PAST:
            return self._at_random(truth, seed, ", as most are there from the start")
        moment = graph.time[np.argmax(times == cut)]
        return _at(graph, str(moment) if graph.time.dtype.kind == "M" else float(moment))

    def _at_random(self, truth: Floats, seed: int, why: str) -> Split:
        random, held_out = np.random.default_rng(seed), np.isnan(truth)
        for each in (1, 0):
            nodes = random.permutation(np.flatnonzero(truth == each))
            held_out[nodes[: max(1, round(self.test_share * len(nodes)))]] = True
        return Split(held_out, f"a random {self.test_share:.0%} of the known nodes{why}")


def _at(graph: Graph, moment: float | str) -> Split:
    later = past.arrivals(graph, past.not_before(graph, moment, "split_at"))
    shown = moment.removesuffix(".000000") if isinstance(moment, str) else f"{moment:.15g}"
    return Split(later, f"the nodes that first appear at {shown} or later", moment)

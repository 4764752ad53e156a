"""Running an inducer. Each contracts the focus sets first, and then the rest in its own way."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.grammar.bits import LARGEST_GROUP
from graphad_neo4j.grammar.clustering import contract_clusters
from graphad_neo4j.grammar.findings import without_fusions
from graphad_neo4j.grammar.flat import id_hashes
from graphad_neo4j.grammar.focus import contract_focus
from graphad_neo4j.grammar.greedy import contract_greedily
from graphad_neo4j.grammar.labels import training_truth
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction, Parse
from graphad_neo4j.grammar.pieces import PairCounts
from graphad_neo4j.grammar.tossing import contract_run, toss
from graphad_neo4j.grammar.union import united
from graphad_neo4j.graph import Graph
from graphad_neo4j.model_file import Learned
from graphad_neo4j.wording import counted

if TYPE_CHECKING:
    from graphad_neo4j.grammar.method import Grammar


@dataclass(eq=False)
class Induction:
    """One run of a `Grammar` on a graph: a fit, or an application of what it has `known`."""

    options: Grammar
    graph: Graph
    known: Learned | None

    parse: Parse = field(init=False)
    covers: Ints = field(init=False)
    """Per focus set, the vertex that covers its finding."""
    trained: Bools = field(init=False)
    """The nodes whose labels had a part in this."""
    probability: Floats | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _parts: dict[str, Learned] = field(default_factory=dict)

    @property
    def learned(self) -> Learned:
        return self.known or Learned.joined(self._parts)

    def run(self, sets: list[Ints]) -> Induction:
        options, graph = self.options, self.graph
        inducer, truth = self._remembered() if self.known else self._chosen()
        level, contraction = Level.of(graph), Contraction(graph.node_count, options.max_vertices)
        found = list(sets)
        if inducer == "guided":
            found += without_fusions(level, sets, self._rings(level, truth))
        self.covers = contract_focus(contraction, level, found, graph)[: len(sets)]
        size = min(options.piece_size, options.max_vertices)
        if inducer in ("sampling", "learned"):
            self._by_network(contraction, level, truth)
        if inducer == "clustering":
            contract_clusters(contraction, level, size)
        elif inducer != "sampling":
            self._greedily(contraction, level, size)
        self.parse = contraction.parse()
        return self

    def _chosen(self) -> tuple[str, Floats]:
        """The inducer, and the labels that it may read."""
        graph, inducer = self.graph, self.options.inducer
        truth = np.full(graph.node_count, np.nan)
        if inducer not in ("greedy", "clustering"):
            truth = training_truth(graph, self.options.held_out, self.options.seed)
        if inducer in ("auto", "guided") and not _has_rings(graph, truth):
            if inducer == "guided":
                raise InputError(
                    "The inducer 'guided' learns from known anomalies that are linked to each "
                    "other, and this graph has too few. Name the labels with --truth (truth=)."
                )
            inducer, truth = "greedy", np.full(graph.node_count, np.nan)
        if inducer == "sampling" and not ((truth == 0).any() and (truth == 1).any()):
            raise InputError(
                "The inducer 'sampling' needs known anomalies and known normal nodes. Name the "
                "labels with --truth (truth=)."
            )
        inducer = "guided" if inducer == "auto" else inducer
        self.trained = ~np.isnan(truth)
        if graph.truth is not None and (read := int(self.trained.sum())):
            kept = np.count_nonzero(~np.isnan(graph.truth)) - read
            self.notes.append(
                f"The grammar learned from {counted(read, 'label')}, and kept {kept:,} to test "
                "its rules."
            )
        ids = np.sort(id_hashes(graph)[self.trained]) if self.trained.any() else np.empty(0, "u8")
        self._parts["choice"] = Learned({"inducer": inducer}, {"trained": ids})
        return inducer, truth

    def _remembered(self) -> tuple[str, Floats]:
        choice, graph = self.learned.part("choice"), self.graph
        self.trained = np.isin(id_hashes(graph), choice.arrays["trained"])
        truth = np.where(self.trained, np.nan if graph.truth is None else graph.truth, np.nan)
        return choice.facts["inducer"], truth

    def _rings(self, level: Level, truth: Floats) -> list[Ints]:
        from graphad_neo4j.grammar.guided import guide

        known = self.known.facts["guide"]["trees"] if self.known else None
        sets, self.probability, trees = guide(self.graph, level, truth, known, self.options.seed)
        self._parts["guide"] = Learned({"trees": trees})
        return sets

    def _by_network(self, contraction: Contraction, level: Level, truth: Floats) -> None:
        options = self.options
        if not find_spec("torch_geometric"):
            raise InputError(
                f"The inducer '{options.inducer}' needs PyTorch Geometric: "
                "pip install 'graphad-neo4j[pyg]'."
            )
        if len(level.arc) == 0:
            raise InputError(f"The inducer '{options.inducer}' needs a graph with relationships.")
        from graphad_neo4j.grammar.training import train

        trained = train(
            options, self.graph, level, truth, self.known and self.known.part("network")
        )
        self._parts["network"] = trained.learned
        self.notes += trained.notes
        if len(self.learned.arrays["choice/trained"]):
            self.probability = trained.probability
        if not self.known:
            self.tables["grammar_training"] = trained.curves
        if options.inducer == "sampling":
            run = toss(level, trained.chance, np.random.default_rng(options.seed))
            contract_run(contraction, level, run)
        else:
            contract_likely(contraction, level, trained.source, trained.target, trained.chance)

    def _greedily(self, contraction: Contraction, level: Level, size: int) -> None:
        rounds = self.options.rounds
        names = [f"pairs {round_}" for round_ in range(rounds)]
        known = [PairCounts(**self.known.part(name).arrays) for name in names] if self.known else []
        pairs = contract_greedily(contraction, level, known, rounds, size)
        for name, counts in zip(names, pairs, strict=True):
            self._parts[name] = Learned(arrays=counts._asdict())


def contract_likely(
    contraction: Contraction, level: Level, source: Ints, target: Ints, chance: Floats
) -> None:
    """Join the ends of the links that are likelier than not, the likeliest first."""
    free = contraction.free(level)
    likely = np.flatnonzero((chance > 0.5) & free[source] & free[target])
    likely = likely[np.argsort(-chance[likely], kind="stable")]
    root = united(source[likely], target[likely], np.ones(len(level), np.int32), LARGEST_GROUP)
    contraction.replace(level, np.where(np.bincount(root)[root] > 1, root, -1))


def _has_rings(graph: Graph, truth: Floats) -> bool:
    """Whether some links join two known anomalies, and some do not."""
    if not (anomalous := truth == 1).any():
        return False
    inner = (anomalous[graph.source] & anomalous[graph.target])[graph.source != graph.target]
    return bool(inner.any() and not inner.all())

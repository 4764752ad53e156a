"""The main job: detectors, one combined score, the grammar, and cases."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd
from pydantic import Field, field_serializer, field_validator, model_validator

from graphad_neo4j.cases import cases_of
from graphad_neo4j.detectors import combined
from graphad_neo4j.detectors.scale import DEFAULT_FALSE_ALARMS, FalseAlarms
from graphad_neo4j.errors import InputError
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED, Detector, Method
from graphad_neo4j.methods import DEFAULT_METHODS, method_named
from graphad_neo4j.model_file import Learned, read_model
from graphad_neo4j.result import Column, Result


class Analysis(Method):
    """Runs several methods, and joins what they find into one score and a list of cases."""

    name: ClassVar[str] = "analyze"
    columns: ClassVar[tuple[Column, ...]] = combined.COLUMNS

    methods: list[Method] = Field(
        default=DEFAULT_METHODS,
        validate_default=True,
        description="The methods to run, by name or with parameters of their own.",
    )
    false_alarms: FalseAlarms = DEFAULT_FALSE_ALARMS
    seed: int = Field(
        default=DEFAULT_SEED, ge=0, description="The seed of methods that are not given their own."
    )

    @field_validator("methods", mode="plain")
    @classmethod
    def _as_methods(cls, given: Any) -> list[Method]:
        """From names, methods, or parameters by name."""
        if isinstance(given, dict):
            return [method_named(name)(**values) for name, values in given.items()]
        listed = [given] if isinstance(given, str | Method) else given
        return [each if isinstance(each, Method) else method_named(each)() for each in listed]

    @field_serializer("methods")
    def _by_name(self, methods: list[Method]) -> dict[str, Any]:
        return {method.name: method.model_dump(mode="json") for method in methods}

    @model_validator(mode="after")
    def _seeded(self) -> Self:
        if not any(isinstance(method, Detector) for method in self.methods):
            raise InputError("An analysis needs a method that scores, such as oddball.")
        if len({method.name for method in self.methods}) < len(self.methods):
            raise InputError("An analysis can run each method only once.")
        self.methods = [
            method.model_copy(update={"seed": self.seed})
            if "seed" in type(method).model_fields.keys() - method.model_fields_set
            else method
            for method in self.methods
        ]
        return self

    @property
    def result_columns(self) -> tuple[Column, ...]:
        return (*self.columns, *(column for method in self.methods for column in method.columns))

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        peak = max(each.memory_needed(nodes, relationships, feature_width) for each in self.methods)
        return peak + 400 * nodes

    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        runs: dict[str, tuple[Learned, Result]] = {}

        def run(method: Method, **inputs: Any) -> Result:
            part = None if learned is None else learned.part(method.name)
            runs[method.name] = method._recorded_run(graph, part, **inputs)
            return runs[method.name][1]

        scored = [(each, run(each)) for each in self.methods if isinstance(each, Detector)]
        scores, findings = combined.combine(scored, self.false_alarms)
        focus = [graph.ids[[node, *found.witnesses]].tolist() for node, found in findings.items()]
        for method in self.methods:
            if isinstance(method, Grammar):
                run(method, focus=focus)

        results = [result for _, result in runs.values()]
        result = Result(
            graph,
            pd.concat([scores, *(each.nodes for each in results)], axis=1),
            tables={name: table for each in results for name, table in each.tables.items()},
            notes=[note for each in results for note in each.notes],
            seconds={name: time for each in results for name, time in each.seconds.items()},
        )
        result.tables["cases"] = cases_of(result, findings, result.tables.pop("focus", None))
        return Learned.joined({name: part for name, (part, _) in runs.items()}), result


def analyze(graph: Graph, **options: Any) -> Result:
    """OddBall, DONE, one combined score, the grammar and cases. Options are those of `Analysis`."""
    return Analysis(**options).fit(graph).result_


def load(path: str | Path) -> Method:
    """A saved model, of whichever method."""
    name = read_model(Path(path))[0]
    return (Analysis if name == Analysis.name else method_named(name)).load(path)

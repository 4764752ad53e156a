"""The main job: detectors, one combined score, the grammar, and cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd
from pydantic import Field, field_serializer, field_validator, model_validator

from graphad_neo4j.case_merging import merged_cases
from graphad_neo4j.cases import case_table
from graphad_neo4j.detectors import combined
from graphad_neo4j.detectors.scale import DEFAULT_FALSE_ALARMS, FalseAlarms
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED, Detector, Method
from graphad_neo4j.methods import DEFAULT_METHODS, METHODS, method_named
from graphad_neo4j.model_file import Learned, read_model
from graphad_neo4j.result import Column, Result


class Analysis(Method):
    """Runs several methods, and joins what they find into one score and a list of cases."""

    name: ClassVar[str] = "analyze"
    columns: ClassVar[tuple[Column, ...]] = combined.COLUMNS

    methods: list[Method] = Field(
        default=DEFAULT_METHODS,
        validate_default=True,
        description="The methods to run, by name or with parameters of their own. Of the default "
        "ones, those are left out that need what the graph lacks, such as times.",
    )
    false_alarms: FalseAlarms = DEFAULT_FALSE_ALARMS
    seed: int = Field(default=DEFAULT_SEED, ge=0, description="The seed of all that is random.")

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
    def _share_settings(self) -> Self:
        if not (detectors := sum(isinstance(method, Detector) for method in self.methods)):
            raise InputError("An analysis needs a method that scores, such as oddball.")
        if len({method.name for method in self.methods}) < len(self.methods):
            raise InputError("An analysis can run each method only once.")
        shared = {"seed": self.seed, "false_alarms": self.false_alarms / detectors}
        self.methods = [_with_defaults(method, shared) for method in self.methods]
        return self

    @property
    def result_columns(self) -> tuple[Column, ...]:
        return (*self.columns, *(each for method in self.methods for each in method.result_columns))

    def memory_needed(self, nodes: int, relationships: int, feature_width: int) -> int:
        peak = max(each.memory_needed(nodes, relationships, feature_width) for each in self.methods)
        return peak + 400 * nodes + 30 * relationships

    def _run(self, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
        runs: dict[str, tuple[Learned, Result]] = {}

        def run(method: Method, **inputs: Any) -> Result:
            part = None if learned is None else learned.part(method.name)
            runs[method.name] = method._recorded_run(graph, part, **inputs)
            return runs[method.name][1]

        methods = self._methods_for(graph, learned)
        scored = [(each, run(each)) for each in methods if isinstance(each, Detector)]
        scores, alerts = combined.combine(scored, self.false_alarms)
        cases = merged_cases(graph, combined.flagged_suspects(scored, self.false_alarms), alerts)
        if grammar := next((each for each in methods if isinstance(each, Grammar)), None):
            parsed = run(grammar, focus=[graph.ids[each.suspect.members] for each in cases])
            covers = parsed.subgraphs["rule_id"][parsed.tables.pop("focus")["subgraph_id"]]
            cases = [
                replace(case, subgraph_id=str(subgraph_id), rule_id=rule_id)
                for case, (subgraph_id, rule_id) in zip(cases, covers.items(), strict=True)
            ]

        results = [runs[each.name][1] for each in self.methods if each.name in runs]
        tables = {name: table for each in results for name, table in each.tables.items()}
        result = Result(
            graph,
            pd.concat([scores, *(each.nodes for each in results)], axis=1),
            tables=tables | {"cases": case_table(graph, cases)},
            notes=[note for each in results for note in each.notes],
            seconds={name: time for each in results for name, time in each.seconds.items()},
        )
        return Learned.joined({name: part for name, (part, _) in runs.items()}), result

    def _extended(self, graph: Graph, learned: Learned, applied: Learned) -> Learned:
        parts = {
            each.name: each._extended(graph, learned.part(each.name), applied.part(each.name))
            for each in self._methods_for(graph, learned)
        }
        return Learned.joined(parts)

    def _methods_for(self, graph: Graph, learned: Learned | None) -> list[Method]:
        if learned is not None:
            methods = [each for each in self.methods if each.name in learned.facts]
        elif [each.name for each in self.methods] == DEFAULT_METHODS:
            return [each for each in self.methods if each.suits(graph)]
        else:
            methods = self.methods
        # One that may refuse the graph goes first, before any time is spent on the others.
        return sorted(methods, key=lambda each: each.suits(graph))


def _with_defaults(method: Method, defaults: dict[str, Any]) -> Method:
    unset = type(method).model_fields.keys() - method.model_fields_set
    return method.model_copy(update={name: defaults[name] for name in unset & defaults.keys()})


def analyze(graph: Graph, methods: str | Sequence[str | Method] = (), **options: Any) -> Result:
    """The detectors that suit the graph, one combined score, the grammar and cases.

    An option goes to each method that has it, as in `epochs=20`, or to one by its name, as in
    `done={"width": 32}`.
    """
    chosen = Analysis._as_methods(methods or DEFAULT_METHODS)
    own = {each.name: each.model_dump(exclude_unset=True) for each in chosen}
    return _analysis(list(own), own | options).fit(graph).result_


def configured(names: Sequence[str], options: dict[str, Any]) -> Method:
    """One method alone, or an analysis of several or of the default ones. Options as `analyze`."""
    if len(names) != 1:
        return _analysis(names or DEFAULT_METHODS, options)
    declared = method_named(names[0])
    # Any job takes a seed, whether or not it has a use for it.
    kept = {k: v for k, v in options.items() if k != "seed" or k in declared.model_fields}
    return declared(**_by_method(names, kept)[names[0]])


def _analysis(names: Sequence[str], options: dict[str, Any]) -> Analysis:
    own = {name: value for name, value in options.items() if name in Analysis.model_fields}
    others = {name: value for name, value in options.items() if name not in own}
    own["methods"] = _by_method(names, others)
    return Analysis(**own)


def _by_method(names: Sequence[str], options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    fields = {name: method_named(name).model_fields for name in names}
    values: dict[str, dict[str, Any]] = {name: {} for name in names}
    # Those given by a method's name come last, and so win.
    for option, value in sorted(options.items(), key=lambda item: item[0] in METHODS):
        if option in METHODS and isinstance(value, dict):
            owners, given = [option], value
        else:
            owners = [name for name, method in METHODS.items() if option in method.model_fields]
            given = {option: value}
        if not owners:
            known = {*Analysis.model_fields, *(each for own in fields.values() for each in own)}
            raise InputError(f"No option '{option}'. {suggestion(option, known)}")
        if not values.keys() & owners:
            raise InputError(f"Option '{option}' is for the method {owners[0]}, which is not run.")
        for name in values.keys() & owners:
            values[name] |= given
    return values


def load(path: str | Path) -> Method:
    """A saved model, of whichever method."""
    name = read_model(Path(path))[0]
    return (Analysis if name == Analysis.name else method_named(name)).load(path)

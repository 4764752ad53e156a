"""The main job: detectors, one combined score, the grammar, and cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd
from pydantic import Field, field_serializer, field_validator, model_validator

from graphad_neo4j.case_merging import merged_cases
from graphad_neo4j.case_review import NEAR_MISS, with_cases
from graphad_neo4j.cases import Case
from graphad_neo4j.detectors import combined
from graphad_neo4j.detectors.classifier import Classifier
from graphad_neo4j.detectors.exemptions import exempted, fine_nodes
from graphad_neo4j.detectors.finder import Finder
from graphad_neo4j.detectors.scale import FLAGGED_ABOVE
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.grammar import Grammar
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import DEFAULT_SEED, Detector, Method
from graphad_neo4j.methods import DEFAULT_METHODS, METHODS, method_named
from graphad_neo4j.model_file import Learned, read_model
from graphad_neo4j.result import Column, Result
from graphad_neo4j.scoring import Scoring, led_by_probability, within_budget

_ONLY_ONCE = "An analysis can run each method only once."


class Analysis(Method, Scoring):
    """Runs several methods, and joins what they find into one score and a list of cases."""

    name: ClassVar[str] = "analyze"
    columns: ClassVar[tuple[Column, ...]] = combined.COLUMNS

    methods: list[Method] = Field(
        default=DEFAULT_METHODS,
        validate_default=True,
        description="The methods to run, by name or with parameters of their own. Of the default "
        "ones, those are left out that need what the graph lacks, such as times.",
    )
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
        if not any(isinstance(method, Detector) for method in self.methods):
            raise InputError("An analysis needs a method that scores, such as oddball.")
        if len({method.name for method in self.methods}) < len(self.methods):
            raise InputError(_ONLY_ONCE)
        if self.budget and "false_alarms" not in self.model_fields_set:
            self.false_alarms = self.budget
        shares = self._shares()
        self.methods = [
            _with_defaults(each, {"seed": self.seed, "false_alarms": shares.get(each.name)})
            for each in self.methods
        ]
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
            if isinstance(method, Finder):
                inputs["alone"] = False
            runs[method.name] = method._recorded_run(graph, part, **inputs)
            return runs[method.name][1]

        methods = self._methods_for(graph, learned)
        fine, notes = fine_nodes(graph, self.fine)
        scored = [
            (each, exempted(run(each), fine)) for each in methods if isinstance(each, Detector)
        ]
        # Those that are left out of this graph's analysis leave their share to the others.
        shares = self._shares()
        spare = self.false_alarms / sum(shares[each.name] for each, _ in scored)
        shares = {name: share * spare for name, share in shares.items()}
        score, alerts = combined.combine(scored, shares)
        suspects = combined.scored_suspects(scored, shares, NEAR_MISS)
        flagged = [each for each in suspects if each.score > FLAGGED_ABOVE]
        cases = focus = merged_cases(graph, flagged, alerts)

        for each in methods:
            if isinstance(each, Classifier):
                signals = pd.concat([runs[one.name][1].nodes for one, _ in scored], axis=1)
                run(each, signals=signals)
                score, alerts = led_by_probability(each, runs[each.name], score, alerts, fine)
                cases = merged_cases(graph, flagged, alerts)
        for each in methods:
            if isinstance(each, Grammar):
                # A rule's lift is honest only if no label chose where to look.
                parsed = run(each, focus=[graph.ids[case.suspect.members] for case in focus])
                cases = _with_rules(cases, focus, parsed)

        results = [runs[each.name][1] for each in self.methods if each.name in runs]
        columns = [combined.score_columns(graph.ids, score, alerts), *(it.nodes for it in results)]
        results += [exempt for _, exempt in scored]  # whose tables know what is fine
        result = Result(
            graph,
            pd.concat(columns, axis=1),
            tables={name: table for each in results for name, table in each.tables.items()},
            notes=[*notes, *(note for each in results for note in each.notes)],
            seconds={name: time for each in results for name, time in each.seconds.items()},
        )
        result = with_cases(result, cases, [it for it in suspects if it.score <= FLAGGED_ABOVE])
        joined = Learned.joined({name: part for name, (part, _) in runs.items()})
        return joined, within_budget(result, self.budget) if self.budget else result

    def _shares(self) -> dict[str, float]:
        return self.shares([each.name for each in self.methods if isinstance(each, Detector)])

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


def _with_rules(cases: list[Case], focus: list[Case], parsed: Result) -> list[Case]:
    """Each case with the subgraph that was contracted for it, or else with its lead's."""
    covers = parsed.tables.pop("focus")["subgraph_id"]
    own = {each.suspect.members.tobytes(): at for each, at in zip(focus, covers, strict=True)}
    of_nodes, rules = parsed.nodes["subgraph_id"], parsed.subgraphs["rule_id"]

    def with_rule(case: Case) -> Case:
        members = case.suspect.members
        at = own.get(members.tobytes(), of_nodes.iloc[members[0]])
        return case if pd.isna(at) else replace(case, subgraph_id=at, rule_id=rules[at])

    return list(map(with_rule, cases))


def _with_defaults(method: Method, defaults: dict[str, Any]) -> Method:
    unset = type(method).model_fields.keys() - method.model_fields_set
    return method.model_copy(update={name: defaults[name] for name in unset & defaults.keys()})


def analyze(graph: Graph, methods: str | Sequence[str | Method] = (), **options: Any) -> Result:
    """The detectors that suit the graph, one combined score, the grammar and cases.

    An option goes to each method that has it, as in `epochs=20`, or to one by its name, as in
    `done={"width": 32}`.
    """
    chosen = Analysis._as_methods(methods or DEFAULT_METHODS)
    for each in chosen:
        if type(each) is not METHODS.get(each.name):
            raise InputError(
                f"{type(each).__name__} is not one of graphad's methods. Run it with "
                "ga.Analysis(methods=[...])."
            )
    own = {each.name: each.model_dump(exclude_unset=True) for each in chosen}
    return analysis_of([each.name for each in chosen], own | options).fit(graph).result_


def configured(names: Sequence[str], options: dict[str, Any]) -> Method:
    """One method alone, or an analysis of several or of the default ones. Options as `analyze`."""
    if len(names) != 1 or options.keys() & Scoring.model_fields.keys() - {"false_alarms"}:
        return analysis_of(names or DEFAULT_METHODS, options)
    declared = method_named(names[0])
    # Any job takes a seed, whether or not it has a use for it.
    kept = {k: v for k, v in options.items() if k != "seed" or k in declared.model_fields}
    return declared(**_by_method(names, kept)[names[0]])


def analysis_of(names: Sequence[str], options: dict[str, Any]) -> Analysis:
    if len(set(names)) < len(names):
        raise InputError(_ONLY_ONCE)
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

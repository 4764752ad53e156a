"""Which part of a database becomes the graph."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_serializer, field_validator, model_validator

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.selection import Names, OneOrMany, Selection


def _native(value: Any) -> Any:
    """Ids that come out of a result are NumPy or pandas values."""
    return value.tolist() if hasattr(value, "tolist") else value


class Projection(Selection):
    labels: Names = Field(
        default=[], description="Node label to read. By default, the relationships' ends."
    )
    types: Names = Field(default=[], description="Relationship type to read. By default, all.")
    key: Names | dict[str, str] = Field(
        default=[],
        description="Property that identifies a node, as iban or Account.iban. By default, "
        "each label's uniqueness constraint.",
    )
    transfer: str | None = Field(
        default=None, description="Label of nodes that each stand for one transfer."
    )
    from_type: str | None = Field(
        default=None, description="Relationship type between a transfer and its sender."
    )
    to_type: str | None = Field(
        default=None, description="Relationship type between a transfer and its receiver."
    )
    shared: Names = Field(
        default=[], description="Link the nodes that share a neighbour with this label."
    )
    around: Annotated[list[int | str], OneOrMany, BeforeValidator(_native)] = Field(
        default=[], description="Read only the neighbourhood of the node with this id."
    )
    hops: int = Field(default=2, ge=1, description="How far that neighbourhood reaches.")
    hub_limit: int = Field(
        default=200,
        ge=1,
        description="Neither a neighbourhood nor a shared link goes through a node with more "
        "links than this.",
    )
    cypher: str | None = Field(
        default=None,
        description="A read-only query that returns the nodes source and target, and optionally "
        "weight, time, type and via.",
    )
    parameters: dict[str, Any] = Field(default={}, description="A parameter of that query.")

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        exclusive = {
            "cypher": ("labels", "types", "transfer", "shared", "around"),
            "transfer": ("types", "shared"),
            "shared": ("weight", "time"),
        }
        for option, others in exclusive.items():
            for other in others:
                if getattr(self, option) and getattr(self, other):
                    raise InputError(f"'{option}' and '{other}' cannot be used together.")
        needs = {"from_type": "transfer", "to_type": "transfer", "parameters": "cypher"}
        for option, needed in needs.items():
            if getattr(self, option) and not getattr(self, needed):
                raise InputError(f"'{option}' only applies together with '{needed}'.")
        if self.shared:
            self.direction = "undirected"
        return self

    # The run record is JSON, and a date that came back from it as text would match nothing.
    @field_serializer("parameters", when_used="json")
    def _tag_dates(self, value: Any) -> Any:
        if isinstance(value, date):
            return {f"${'datetime' if isinstance(value, datetime) else 'date'}": value.isoformat()}
        if isinstance(value, dict):
            return {name: self._tag_dates(each) for name, each in value.items()}
        return [*map(self._tag_dates, value)] if isinstance(value, list) else value

    @field_validator("parameters")
    @classmethod
    def _plain_values(cls, value: Any) -> Any:
        match value := _native(value):
            case {"$date": str(text)}:
                return date.fromisoformat(text)
            case {"$datetime": str(text)}:
                return datetime.fromisoformat(text)
            case dict():
                return {name: cls._plain_values(each) for name, each in value.items()}
            case list() | tuple():
                return [*map(cls._plain_values, value)]
            case None | str() | int() | float() | date():
                return value
        raise InputError(
            f"A query parameter must be a number, text, date, list or map, not {value!r}."
        )

    def scope(self) -> str:
        """What is scored, in words. Runs with one scope replace each other under a prefix."""
        parts = {
            "labels": sorted(self.labels),
            "types": sorted(self.types),
            "transfer": [self.transfer] if self.transfer else [],
            "shared": sorted(self.shared),
            "around": sorted(map(str, self.around)),
            "query": [re.sub(r"\s+", " ", self.cypher).strip()] if self.cypher else [],
        }
        described = [f"{part} {', '.join(names)}" for part, names in parts.items() if names]
        return "; ".join(described) or "the whole database"

"""Which properties to take from a source, and how to read them. The same for every source."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from graphad_neo4j.options import Options

Merge: TypeAlias = Literal["sum", "max", "min", "mean", "count"]
DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else [] if value is None else value


def _as_text(value: Any) -> Any:
    if getattr(getattr(value, "dtype", None), "kind", "") == "M":  # a NumPy date
        return str(value)
    return value.isoformat() if isinstance(value, date | datetime) else value


OneOrMany = BeforeValidator(_one_or_many)
Names: TypeAlias = Annotated[list[str], OneOrMany]
Moment: TypeAlias = Annotated[float | str | None, BeforeValidator(_as_text)]


class Selection(Options):
    weight: str | None = Field(default=None, description="Relationship property with the amount.")
    time: str | None = Field(default=None, description="Relationship property with the time.")
    features: Names = Field(default=[], description="Node property to use as a feature.")
    truth: str | None = Field(
        default=None, description="Node property that is true for known anomalies."
    )
    direction: Literal["natural", "reverse", "undirected"] = Field(
        default="natural", description="How to read each relationship's arrow."
    )
    merge: Merge = Field(
        default="sum", description="How the weights of parallel relationships combine."
    )
    since: Moment = Field(default=None, description="Keep relationships from this time on.")
    until: Moment = Field(default=None, description="Keep relationships before this time.")
    missing_weight: float | None = Field(
        default=None, ge=0, description="The weight of relationships that lack one."
    )
    absolute_weight: bool = Field(default=False, description="Drop the sign of negative weights.")
    parse_weight: bool = Field(
        default=False, description="Read weights that are stored as text, such as '12.50'."
    )
    decimal: DecimalMark | None = Field(
        default=None, description="The decimal mark, where numbers such as 1,250 leave it open."
    )
    date_order: DateOrder | None = Field(
        default=None,
        description="The order of day, month and year, where 01/02/2024 leaves it open.",
    )

    @model_validator(mode="after")
    def _keep_the_answer_out_of_the_features(self) -> Self:
        if self.truth in self.features:
            raise ValueError(
                f"'{self.truth}' is the truth, so as a feature it would give the answer away."
            )
        return self


class KindSelection(Selection):
    """A selection from a source that keeps labels and types as ordinary properties."""

    label: str | None = Field(default=None, description="Node column with the kind of node.")
    type: str | None = Field(default=None, description="Edge column with the relationship type.")


class TableSelection(KindSelection):
    """A selection from an edge table and a node table."""

    source: str = Field(default="source", description="Edge column with the start node's id.")
    target: str = Field(default="target", description="Edge column with the end node's id.")
    id: str = Field(default="id", description="Node column with the id.")

"""Declared options: one declaration gives validation, command options and the reference page."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from graphad_neo4j.errors import InputError, suggestion


class Options(BaseModel):
    """A set of named options, each a field with a default and a description."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(_in_words(type(self), error.errors()[0])) from None


def _in_words(options: type[Options], problem: ErrorDetails) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        return f"No option '{name}'. {suggestion(name, options.model_fields)}"
    if problem["type"] == "missing":
        return f"Option '{name}' is required."
    demand = problem["msg"].removeprefix("Input ")
    return f"Option '{name}' {demand[0].lower()}{demand[1:]}, but is {problem['input']!r}."

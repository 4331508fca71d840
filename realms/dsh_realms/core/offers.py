"""What a hook offers to the outside: tools to the model, commands to the user, routes to a browser."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

import msgspec

from dsh_realms.core.supervisor import Handler

Kind = Literal["tool", "command", "route"]

_NAMES: dict[Kind, str] = {
    "tool": r"[A-Za-z0-9_-]{1,64}",
    "command": r"[a-z][a-z0-9_-]*",
    "route": r"(GET|POST) /[A-Za-z0-9/_.-]+",
}


class NoArguments(msgspec.Struct):
    """The argument type of a tool or route that takes none."""


@dataclass(frozen=True)
class Offer:
    """One tool, command or route of one instance of a hook."""

    kind: Kind
    name: str
    handler: Handler
    arguments: type[msgspec.Struct] | None
    listing: Mapping[str, Any]
    """What the host needs in order to register it."""

    def __post_init__(self) -> None:
        if not re.fullmatch(_NAMES[self.kind], self.name):
            raise ValueError(f"the {self.kind} name {self.name!r} must match {_NAMES[self.kind]}")


def argument_type(function: Callable[..., object]) -> type[msgspec.Struct]:
    """Return the struct that a function's first parameter is annotated with."""
    first = next(iter(inspect.signature(function).parameters), "")
    cls = get_type_hints(function).get(first)
    if not (isinstance(cls, type) and issubclass(cls, msgspec.Struct)):
        raise TypeError(f"the first parameter of {function.__name__} must be annotated with a msgspec.Struct")
    return cls


def schema_of(cls: type[msgspec.Struct], descriptions: Mapping[str, str]) -> dict[str, Any]:
    """Return a struct's JSON Schema, kept short since every request carries it, and without `$ref`."""
    (reference,), definitions = msgspec.json.schema_components([cls], ref_template="{name}")

    def shorten(schema: dict[str, Any], depth: int = 0) -> dict[str, Any]:
        if depth > 16:
            raise TypeError(f"{cls.__name__} contains itself, or is nested too deeply for a tool")
        schema = dict(schema)
        if "$ref" in schema:
            schema = {k: v for k, v in definitions[schema.pop("$ref")].items() if k != "description"} | schema
        if choices := [each for each in schema.pop("anyOf", ()) if each != {"type": "null"}]:
            choices = [shorten(each, depth + 1) for each in choices]
            schema |= choices[0] if len(choices) == 1 else {"anyOf": choices}
        if "properties" in schema:
            schema["properties"] = {key: shorten(each, depth + 1) for key, each in schema["properties"].items()}
        if isinstance(schema.get("items"), dict):
            schema["items"] = shorten(schema["items"], depth + 1)
        if "enum" in schema and all(isinstance(each, str) for each in schema["enum"]):
            schema["type"] = "string"
        return {key: value for key, value in schema.items() if key != "title" and value not in (None, "", [])}

    schema = shorten(reference)
    for name, text in descriptions.items():
        if name not in schema["properties"]:
            raise TypeError(f"{cls.__name__} has no field {name!r} to describe")
        schema["properties"][name]["description"] = text
    return schema

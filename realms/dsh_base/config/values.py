"""Turn what a person or a model wrote into a typed struct, or say exactly what is wrong with it.

Spellings that can mean only one thing are accepted: any letter case, `snake_case` for `camelCase`, a number or a
boolean in quotes, one item for a list of one, null for a key left out.
"""

import contextlib
import math
import re
import reprlib
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from dsh_base.config import texts
from dsh_base.config.sizes import parse_size
from dsh_base.errors import Refusal
from dsh_base.i18n import Phrase, Text, phrase_of

S = TypeVar("S", bound=msgspec.Struct)

_LISTS = (inspect.ListType, inspect.VarTupleType, inspect.SetType, inspect.FrozenSetType)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_KINDS: dict[type, Text] = {
    inspect.BoolType: texts.BOOLEAN,
    inspect.IntType: texts.INTEGER,
    inspect.FloatType: texts.NUMBER,
    inspect.StrType: texts.STRING,
    inspect.DictType: texts.TABLE,
    inspect.StructType: texts.TABLE,
}


class UnknownKey(Refusal):
    """A table has a key that it should not have. `prefix` is what stands before that key in the message."""

    def __init__(self, message: Phrase, key: str, prefix: str) -> None:
        super().__init__(message)
        self.key = key
        self.prefix = prefix


def plain_key(key: object) -> str:
    """Return a key without case, spaces, hyphens or underscores, so that its spellings compare equal."""
    return re.sub(r"[\s_-]", "", str(key)).lower()


def unknown_key(key: str, valid: Collection[str], prefix: str = "") -> Refusal:
    """Return the error for a key that is not among `valid`. It suggests the nearest, and lists them all."""
    shown = prefix + key[:80]
    if not valid:
        return UnknownKey(texts.NO_KEYS.fill(key=shown), key, prefix)
    nearest = max(valid, key=lambda name: SequenceMatcher(None, plain_key(key[:80]), plain_key(name)).ratio())
    return UnknownKey(texts.UNKNOWN_KEY.fill(key=shown, nearest=nearest, valid=", ".join(valid)), key, prefix)


def respell(given: Mapping[str, Any], valid: Collection[str], prefix: str = "") -> dict[str, Any]:
    """Return the same table with each key in its valid spelling. An unknown or repeated key is refused."""
    names = {plain_key(name): name for name in valid}
    table: dict[str, Any] = {}
    for key, value in given.items():
        if (name := names.get(plain_key(key))) is None:
            raise unknown_key(str(key), valid, prefix)
        if name in table:
            raise Refusal(texts.TWICE.fill(key=prefix + name))
        table[name] = value
    return table


def read_struct(cls: type[S], given: object, prefix: str = "") -> S:
    """Build a struct from a table, or raise a `Refusal` that names the wrong key, with `prefix` before it."""
    return build_struct(cls, read_fields(cls, given, prefix), prefix)


def read_fields(cls: type[S], given: object, prefix: str = "") -> dict[str, Any]:
    """Check the fields that a table sets, and return them by attribute name."""
    if not isinstance(given, Mapping):
        raise _wrong(prefix.rstrip(".") or "arguments", inspect.type_info(dict), given)
    fields = _fields(cls)
    return {
        fields[key][0].name: _read(*fields[key], value, prefix + key)
        for key, value in respell(given, fields, prefix).items()
        if value is not None
    }


def build_struct(cls: type[S], values: Mapping[str, Any], prefix: str = "") -> S:
    """Build a struct from the result of `read_fields`. Its `__post_init__` may refuse it with a `ValueError`."""
    for key, (field, info) in _fields(cls).items():
        if field.required and field.name not in values:
            raise Refusal(texts.MISSING.fill(key=prefix + key, expected=_expected(info)))
    try:
        return cls(**values)
    except ValueError as error:
        raise Refusal(texts.REFUSED.fill(key=prefix.rstrip("."), cause=error) if prefix else phrase_of(error)) from None


def changed_values(struct: msgspec.Struct) -> dict[str, Any]:
    """Return the fields of a struct that differ from their defaults, as plain data under their keys."""
    changed = {}
    for field in msgspec.structs.fields(struct):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if (value := getattr(struct, field.name)) != default:
            changed[field.encode_name] = msgspec.to_builtins(value, enc_hook=str)
    return changed


@cache
def _fields(cls: type[S]) -> dict[str, tuple[msgspec.structs.FieldInfo, inspect.Type]]:
    return {field.encode_name: (field, inspect.type_info(field.type)) for field in msgspec.structs.fields(cls)}


def _read(field: msgspec.structs.FieldInfo, info: inspect.Type, value: object, key: str) -> object:
    inner = _unwrap(info)[0]
    if isinstance(inner, inspect.StructType):
        return read_struct(inner.cls, value, f"{key}.")
    if isinstance(inner, _LISTS) and isinstance(item := _unwrap(inner.item_type)[0], inspect.StructType):
        tables = enumerate(value if isinstance(value, list) else [value], 1)
        value = [read_struct(item.cls, table, f"{key}[{number}].") for number, table in tables]
    try:
        converted = msgspec.convert(_tidy(info, value, key), field.type, strict=False)
    except (msgspec.ValidationError, RecursionError):
        raise _wrong(key, info, value) from None
    if isinstance(converted, float) and not math.isfinite(converted):
        raise _wrong(key, info, value)
    return converted


def _unwrap(info: inspect.Type) -> tuple[inspect.Type, bool]:
    """Return the type under any annotation and `| None`, and whether it is a `Size`."""
    if isinstance(info, inspect.Metadata):
        return _unwrap(info.type)[0], bool(info.extra and info.extra.get("size")) or _unwrap(info.type)[1]
    if isinstance(info, inspect.UnionType) and info.includes_none and len(info.types) == 2:
        return _unwrap(next(each for each in info.types if not isinstance(each, inspect.NoneType)))
    return info, False


def _tidy(info: inspect.Type, value: object, key: str) -> object:
    """Rewrite a loosely typed value, such as "yes" or "300K", in the form that msgspec converts."""
    info, is_size = _unwrap(info)
    if isinstance(info, _LISTS):
        return [_tidy(info.item_type, item, key) for item in (value if isinstance(value, list) else [value])]
    if isinstance(info, inspect.StrType):
        return str(value) if type(value) is int else value
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    match info:
        case inspect.BoolType():
            return _BOOLEANS.get(word, value)
        case inspect.LiteralType():
            return next((each for each in info.values if str(each).lower() == word), value)
        case inspect.IntType() if is_size or not word.endswith(("k", "m")):
            with contextlib.suppress(Refusal):
                return parse_size(word.removesuffix("%") if key.endswith("Pct") else word)
        case inspect.FloatType():
            return word.removesuffix("%").strip() if key.endswith("Pct") else word
    return value


def _wrong(key: str, info: inspect.Type, value: object) -> Refusal:
    return Refusal(texts.WRONG.fill(key=key, expected=_expected(info), got=reprlib.repr(value)))


def _expected(info: inspect.Type) -> Phrase:
    """Describe a type in words, with its bounds."""
    info, is_size = _unwrap(info)
    if isinstance(info, inspect.LiteralType):
        return texts.ONE_OF.fill(values=", ".join(f'"{each}"' for each in info.values))
    if isinstance(info, _LISTS):
        return texts.LIST.fill(item=_expected(info.item_type))
    kind = (texts.SIZE if is_size else _KINDS.get(type(info), texts.OTHER)).fill()
    for name, text in texts.BOUNDS.items():
        if (bound := getattr(info, name, None)) is not None:
            kind = text.fill(kind=kind, bound=bound)
    return kind

"""Turn what a person or a model wrote into a typed struct, or say exactly what is wrong with it.

Spellings that can mean only one thing are accepted: any letter case, `snake_case` for `camelCase`, a number or a
boolean in quotes, one item for a list of one, null for a key left out.
"""

import contextlib
import math
import re
import reprlib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from dsh_realms.config import texts
from dsh_realms.config.sizes import parse_size
from dsh_realms.errors import Refusal
from dsh_realms.i18n import Language, Text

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
    **dict.fromkeys(_LISTS, texts.LIST),
}


def fold(key: object) -> str:
    """What is left of a key when spelling does not count."""
    return re.sub(r"[\s_-]", "", str(key)).lower()


def unknown_key(key: str, valid: Collection[str], prefix: str = "", language: Language = "en") -> Refusal:
    from difflib import SequenceMatcher

    shown = prefix + key[:80]
    if not valid:
        return Refusal(texts.NO_KEYS(language, key=shown))
    nearest = max(valid, key=lambda name: SequenceMatcher(None, fold(key[:80]), fold(name)).ratio())
    return Refusal(texts.UNKNOWN_KEY(language, key=shown, nearest=nearest, valid=", ".join(valid)))


def respell(
    given: Mapping[str, Any], valid: Collection[str], prefix: str = "", language: Language = "en"
) -> dict[str, Any]:
    """The same table with each key in its valid spelling."""
    names = {fold(name): name for name in valid}
    table: dict[str, Any] = {}
    for key, value in given.items():
        if (name := names.get(fold(key))) is None:
            raise unknown_key(str(key), valid, prefix, language)
        if name in table:
            raise Refusal(texts.TWICE(language, key=prefix + name))
        table[name] = value
    return table


def read_fields(cls: type[S], given: object, prefix: str = "", language: Language = "en") -> dict[str, Any]:
    """The fields that `given` sets, checked and by attribute name. `prefix` goes before a key in a message."""
    if not isinstance(given, Mapping):
        raise _wrong(prefix.rstrip(".") or "arguments", inspect.type_info(dict), given, language)
    fields = _fields(cls)
    return {
        fields[key][0].name: _read(*fields[key], value, prefix + key, language)
        for key, value in respell(given, fields, prefix, language).items()
        if value is not None
    }


def build(cls: type[S], values: Mapping[str, Any], prefix: str = "", language: Language = "en") -> S:
    """The struct for values from `read_fields`. Its `__post_init__` may refuse them with a `ValueError`."""
    for key, (field, info) in _fields(cls).items():
        if field.required and field.name not in values:
            raise Refusal(texts.MISSING(language, key=prefix + key, expected=_expected(info, language)))
    try:
        return cls(**values)
    except ValueError as error:
        raise Refusal(f"{prefix.rstrip('.')}: {error}" if prefix else str(error)) from None


@cache
def _fields(cls: type[S]) -> dict[str, tuple[msgspec.structs.FieldInfo, inspect.Type]]:
    return {field.encode_name: (field, inspect.type_info(field.type)) for field in msgspec.structs.fields(cls)}


def _read(field: msgspec.structs.FieldInfo, info: inspect.Type, value: object, key: str, language: Language) -> object:
    inner = _core(info)[0]
    if isinstance(inner, inspect.StructType):
        return _read_struct(inner.cls, value, key, language)
    if isinstance(inner, _LISTS) and isinstance(item := _core(inner.item_type)[0], inspect.StructType):
        tables = enumerate(value if isinstance(value, list) else [value], 1)
        value = [_read_struct(item.cls, table, f"{key}[{number}]", language) for number, table in tables]
    try:
        converted = msgspec.convert(_tidy(info, value, key), field.type, strict=False)
    except (msgspec.ValidationError, RecursionError):
        raise _wrong(key, info, value, language) from None
    if isinstance(converted, float) and not math.isfinite(converted):
        raise _wrong(key, info, value, language)
    return converted


def _read_struct(cls: type[S], value: object, key: str, language: Language) -> S:
    return build(cls, read_fields(cls, value, f"{key}.", language), f"{key}.", language)


def _core(info: inspect.Type) -> tuple[inspect.Type, bool]:
    """The type under any annotation and `| None`, and whether it is a `Size`."""
    if isinstance(info, inspect.Metadata):
        return _core(info.type)[0], bool(info.extra and info.extra.get("size")) or _core(info.type)[1]
    if isinstance(info, inspect.UnionType) and info.includes_none and len(info.types) == 2:
        return _core(next(each for each in info.types if not isinstance(each, inspect.NoneType)))
    return info, False


def _tidy(info: inspect.Type, value: object, key: str) -> object:
    info, is_size = _core(info)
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


def _wrong(key: str, info: inspect.Type, value: object, language: Language) -> Refusal:
    return Refusal(texts.WRONG(language, key=key, expected=_expected(info, language), got=reprlib.repr(value)))


def _expected(info: inspect.Type, language: Language) -> str:
    info, is_size = _core(info)
    if isinstance(info, inspect.LiteralType):
        return texts.ONE_OF(language, values=", ".join(f'"{each}"' for each in info.values))
    kind = (texts.SIZE if is_size else _KINDS.get(type(info), texts.OTHER))(language)
    if isinstance(info, _LISTS):
        return f"{kind} [{_expected(info.item_type, language)}]"
    bounds = ((text, getattr(info, name, None)) for name, text in texts.BOUNDS.items())
    return kind + "".join(text(language, bound=bound) for text, bound in bounds if bound is not None)

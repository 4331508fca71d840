"""What can be told of the user's own hooks without loading them: from the config's text, and from their last load."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import msgspec

from dsh_base.config.settings import MAX_CONFIG_BYTES, config_path
from dsh_base.config.values import plain_key
from dsh_base.storage import state_dir, write_atomically

_ENTRY = re.compile(r"(?m)^(?=[ \t]*\[|.*=[ \t]*\{)")
_NAME = re.compile(r"""[\s["']*+(?:hooks[\s"']*\.[\s"']*)?([\w-]+)""", re.IGNORECASE)
_IS_HOOK = re.compile(r"""[\s["']*+hooks[\s"']*\.""", re.IGNORECASE)
_HAS_SOURCE = re.compile(r"""\b(path|module)["' \t]*=""", re.IGNORECASE)
_OFF = r"""["' \t]*(false|no|off|0)"""
_IS_REQUIRED = re.compile(rf"""\brequired["' \t]*=(?!{_OFF})""", re.IGNORECASE)
_OPTS_OUT = re.compile(rf"""\b(required|enabled)["' \t]*={_OFF}""", re.IGNORECASE)


class Heard(msgspec.Struct, frozen=True):
    """What one of the user's hooks listened to when it was last loaded, and the file or module that it came from."""

    source: str
    calls: bool
    """Whether it heard tool calls at all, before or after they ran."""
    results: bool


def read_heard(home: Path) -> dict[str, Heard]:
    """Return what `save_heard` wrote, by hook. Without that file nothing is known, which is the careful answer."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode(_heard_path(home).read_bytes(), type=dict[str, Heard])
    return {}


def save_heard(home: Path, heard: dict[str, Heard]) -> None:
    """Keep what each hook listens to, for a later start at which it cannot be loaded."""
    if heard != read_heard(home):
        write_atomically(_heard_path(home), msgspec.json.encode(heard))


def suspected_guards(home: Path, built_in: Collection[str]) -> tuple[str, ...]:
    """Name the hooks that a config which cannot be parsed seems to have as guards."""
    try:
        entries = list(_entries(home))
    except OSError:
        return tuple(read_heard(home))

    def is_guard(name: str, text: str) -> bool:
        is_own = _HAS_SOURCE.search(text) or (_IS_HOOK.match(text) and not resembles(name, built_in))
        return bool(_IS_REQUIRED.search(text) or (is_own and not _OPTS_OUT.search(text)))

    return tuple(name for name, text in entries if is_guard(name, text))


def may_rewrite_results(home: Path) -> bool:
    """Return whether a home has a hook that hears the results of tools, or one of which that is not known."""
    heard = read_heard(home)
    named: list[str] = []
    with suppress(OSError):
        named = [name for name, text in _entries(home) if _HAS_SOURCE.search(text)]
    return any(each.results for each in heard.values()) or any(name not in heard for name in named)


def resembles(name: str, others: Collection[str]) -> bool:
    """Return whether a name is one of the others, or a slip of the pen for one."""
    return bool(get_close_matches(plain_key(name), [plain_key(other) for other in others], cutoff=0.8))


def _entries(home: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and the text, less comments, of each table of the config. It need not be valid TOML."""
    with config_path(home).open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES).replace(b"\0", b"")  # it may have been saved as UTF-16
    text = re.sub(r"#.*|\ufeff", "", data.decode(errors="ignore"))
    for entry in _ENTRY.split(text):
        if entry.strip():
            name = _NAME.match(entry)
            yield name[1] if name else "?", entry


def _heard_path(home: Path) -> Path:
    return state_dir(home) / "required" / "heard.json"

"""The record of what a user had us forget, and the blanking of it in any text.

The record holds no text, only fingerprints. To find one, a text is reduced to two bits a byte and searched for the
fingerprint's `sieve`, which runs at the speed of `bytes.find`. Only the few places that pass are hashed.
"""

import json
import os
import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

import msgspec

from dsh_base import Refusal, Text, file_lock, session_file, state_dir, write_atomically

BLANK = "[forgotten]"
"""Stands where a forgotten text stood."""

_BLANKS = re.compile(re.escape(BLANK.encode()))
_TWO_BITS = bytes(byte & 3 for byte in range(256))
_SIEVE_BYTES = 8
_EVENT_KEYS = {"type", "kind", "role", "id", "callId", "subCallId", "toolCallId", "provider", "plugin", "status"}
_DAMAGED = Text(
    "{path} is damaged, so it is not known what must stay forgotten. Remove it, and forget those texts again.",
    "{path} 已损坏，无法得知哪些内容应被遗忘。请删除该文件，并重新遗忘那些内容。",
)


class TextPrint(msgspec.Struct, frozen=True):
    """The fingerprint of one spelling of a text. docs/formats.md describes each key."""

    length: int
    sieve: bytes
    salt: bytes
    digest: bytes

    @classmethod
    def of(cls, spelling: str) -> Self:
        """Take the fingerprint of a text, with a new salt."""
        data, salt = _utf8(spelling), os.urandom(16)
        return cls(len(data), data[:_SIEVE_BYTES].translate(_TWO_BITS), salt, _digest(data, salt))

    def places(self, data: bytes, sieved: bytes) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each occurrence in `data`, of which `sieved` has two bits a byte."""
        at = -1
        while 0 <= (at := sieved.find(self.sieve, at + 1)) <= len(data) - self.length:
            if _digest(data[at : at + self.length], self.salt) == self.digest:
                yield at, at + self.length


class _RecordFile(msgspec.Struct):
    prints: tuple[TextPrint, ...]


class Forgotten:
    """Some forgotten texts. It is false if there are none, and it never changes."""

    def __init__(self, prints: Iterable[TextPrint] = ()) -> None:
        self.prints = tuple(dict.fromkeys(prints))
        self._sieves = {each.sieve for each in self.prints}
        self.stamp = _digest(b"".join(sorted(each.digest for each in self.prints)), b"").hex() if self.prints else ""
        """Changes when more is forgotten. Whatever was derived under another stamp must be derived again."""

    def __bool__(self) -> bool:
        return bool(self.prints)

    @classmethod
    def of(cls, home: Path, session_ids: Iterable[str]) -> Self:
        """Read the records of some sessions, such as one and its ancestors. Raises `Refusal` if one is damaged."""
        return cls(each for session_id in session_ids for each in _read(_path(home, session_id)))

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """Take the fingerprints of some texts, in each spelling in which a log or a note may hold them."""
        spellings = {_utf8(each).lower(): each for text in texts for each in _spellings(text) if each}
        return cls(map(TextPrint.of, spellings.values()))

    def save(self, home: Path, session_id: str) -> None:
        """Add these texts to a session's record, which is on disk when this returns."""
        path = _path(home, session_id)
        if set(self.prints) <= set(_read(path)):
            return
        with file_lock(path.with_name(".lock")):
            write_atomically(path, msgspec.json.encode(_RecordFile(Forgotten(_read(path) + self.prints).prints)))

    def blank(self, text: str) -> str:
        """Put `BLANK` in the place of each forgotten text. Texts that overlap share one."""
        if not self.prints:
            return text
        data = _utf8(text)
        sieved = data.translate(_TWO_BITS)
        passing = {sieve for sieve in self._sieves if sieve in sieved}
        places = [place for each in self.prints if each.sieve in passing for place in each.places(data, sieved)]
        if not places:
            return text
        places += [match.span() for match in _BLANKS.finditer(data)]  # so that none is blanked again in part
        kept: list[bytes] = []
        done = 0
        for start, end in sorted(places):
            if start >= done:
                kept.append(data[done:start])
            done = max(done, end)
        return BLANK.encode().join([*kept, data[done:]]).decode(errors="surrogatepass")

    def blank_data(self, data: Any, *, keep: Container[str] | None = _EVENT_KEYS) -> Any:
        """Return an event's data with its texts blanked, and its ids, types and tool names as they were.

        `keep` names the keys that hold structure and not words. With None, even keys and numbers are blanked.
        """
        if not self:
            return data
        try:
            if isinstance(data, str):
                return self.blank(data)
            if isinstance(data, list | tuple):
                return [self.blank_data(each, keep=keep) for each in data]
            if isinstance(data, dict) and keep is None:
                return {self.blank(key): self.blank_data(value, keep=None) for key, value in data.items()}
            if isinstance(data, dict) and keep is not None:
                return {key: self._blank_field(data, key, keep) for key in data}
        except RecursionError:
            return BLANK
        return blanked if keep is None and type(data) is int and BLANK in (blanked := self.blank(str(data))) else data

    def _blank_field(self, data: dict[str, Any], key: str, keep: Container[str]) -> Any:
        value = data[key]
        if key == "arguments":
            return self._blank_arguments(value)
        names_tool_or_section = key == "name" and ("arguments" in data or "text" in data)
        is_structural = not isinstance(value, dict) and (key in keep or names_tool_or_section)
        return value if is_structural else self.blank_data(value, keep=keep)

    def _blank_arguments(self, given: object) -> object:
        """Blank a call's arguments. As a rule they are a string of JSON, which must still be JSON afterwards."""
        if not isinstance(given, str):
            return self.blank_data(given, keep=None)
        if self.blank(given) == BLANK:
            return json.dumps({"arguments": BLANK})
        try:
            arguments = json.loads(given)
            blanked = self.blank_data(arguments, keep=None)
            return given if blanked == arguments else json.dumps(blanked)
        except (ValueError, RecursionError):
            return self.blank(given)


@lru_cache(maxsize=8)
def records_folder(home: Path) -> Path:
    """Return the folder of the records. They are no cache: without them, forgotten texts come back."""
    return state_dir(home) / "forgotten"


def _path(home: Path, session_id: str) -> Path:
    return Path(session_file(records_folder(home), session_id, ".json"))


def _read(path: Path) -> tuple[TextPrint, ...]:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return _parse(path, (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=64)
def _parse(path: Path, version: tuple[int, int]) -> tuple[TextPrint, ...]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_RecordFile).prints
    except ValueError:
        raise Refusal(_DAMAGED.fill(path=path)) from None


def _spellings(text: str) -> list[str]:
    """List a text with either line end, on one line, with accents joined or apart, in other cases, and as JSON."""
    unix = text.replace("\r\n", "\n")
    plain = [text, unix, unix.replace("\n", "\r\n"), " ".join(text.split())]
    plain += [normalize("NFC", unix), normalize("NFD", unix), unix.lower(), unix.upper(), unix.capitalize()]
    quoted = [json.dumps(each, ensure_ascii=False)[1:-1] for each in plain]
    return [*plain, *quoted, json.dumps(unix)[1:-1], json.dumps(quoted[1], ensure_ascii=False)[1:-1]]


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _digest(data: bytes, salt: bytes) -> bytes:
    return blake2b(data.lower(), digest_size=16, salt=salt).digest()

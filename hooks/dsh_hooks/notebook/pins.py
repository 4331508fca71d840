"""Pins: notes that every later window, fork and handoff holds whole until they are unpinned.

A note keeps its number for good, so removing a pin adds a note that names it.
"""

import os
import re
from collections.abc import Callable, Iterable
from typing import Self

from msgspec.structs import replace

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession
from dsh_hooks.formatting import excerpt, quote
from dsh_hooks.notebook import texts
from dsh_hooks.notebook.note import Note, Pages
from dsh_hooks.notebook.notebook import Notebook, blank_note

MAX_PINS = 50
MAX_PINNED_CHARS = 8_000
"""Both limits hold for the user's pins, and again for all others, so a model cannot use up the user's room."""

_NUMBER = re.compile(r"[#＃]?\s*(\d{1,9})")


class Pins:
    """The pins of one session. `read` gives its notes, with those that it inherited. Every method blocks."""

    def __init__(self, notebook: Notebook, session_id: str, read: Callable[[], Pages]) -> None:
        self._notebook = notebook
        self._session_id = session_id
        self._read = read

    @classmethod
    def of(cls, session: StoredSession, notebook: Notebook) -> Self:
        """Return the pins of a stored session."""
        return cls(notebook, session.id, lambda: notebook.read_with_inherited(session))

    def add(self, note: Note) -> int:
        """Pin a note, and return its number. The same text by the same author is pinned only once."""
        pin = replace(note, text=note.text.replace("\r\n", "\n").strip(), pin=os.urandom(6).hex())
        pin = blank_note(pin, self._notebook.forgotten(self._session_id))
        if not pin.text:
            raise Refusal(texts.EMPTY_PIN.fill())

        def numbers() -> list[int]:
            return [n for n, each in self._read().pins if (each.source, each.text) == (pin.source, pin.text)]

        self._notebook.extend(self._session_id, lambda: [] if numbers() else [self._within_limits(pin)])
        return max(numbers(), default=0)

    def remove(self, which: int | str, removal: Note) -> int:
        """Unpin the pin with that number, tag or text, and return its number.

        `removal` says who does so and when. Only the user can remove a pin of the user's.
        """
        number, pin = self.find(str(which).strip())
        if pin.source == "user" and removal.source != "user":
            raise Refusal(texts.USERS_PIN.fill(number=number))
        self._notebook.append(self._session_id, replace(removal, text="", unpin=pin.pin))
        return number

    def restore(self, number: int, ts: int) -> int:
        """Pin a removed pin again at the user's wish, under its first author's name, and return its new number."""
        pin = dict(enumerate(self._read().notes, 1)).get(number)
        if not (pin and pin.pin):
            raise Refusal(texts.NEVER_PINNED.fill(number=number))
        return self.add(Note(ts=ts, source=pin.source, tag=pin.tag, text=pin.text, why="user"))

    def take_over(self, pins: Iterable[Note]) -> None:
        """Copy in the pins of a session that handed its task to this one. Those that it has had before are skipped."""

        def new() -> list[Note]:
            known = {note.pin for note in self._read().notes}
            unseen = {pin.pin: pin for pin in pins if pin.pin not in known}
            return [Note(ts=n.ts, source=n.source, tag=n.tag, text=n.text, pin=n.pin) for n in unseen.values()]

        self._notebook.extend(self._session_id, new)

    def find(self, typed: str) -> tuple[int, Note]:
        """Return the one pin with that number, tag or text, and its number."""
        pins = self._read().pins
        if not pins:
            raise Refusal(texts.NO_PINS.fill())
        if number := _NUMBER.fullmatch(typed):
            found = [(n, pin) for n, pin in pins if n == int(number[1])]
        else:
            found = [(n, pin) for n, pin in pins if typed and typed in (pin.tag, pin.text)]
        if len(found) != 1:
            listed = ", ".join(f"#{n} {quote(excerpt(pin.text, 40))}" for n, pin in pins)
            raise Refusal(texts.NO_SUCH_PIN.fill(typed=quote(excerpt(typed, 40)), pins=listed))
        return found[0]

    def _within_limits(self, pin: Note) -> Note:
        others = [note for _, note in self._read().pins if (note.source == "user") == (pin.source == "user")]
        if len(others) >= MAX_PINS:
            raise Refusal(texts.TOO_MANY_PINS.fill(most=MAX_PINS))
        if (total := sum(len(note.text) for note in (*others, pin))) > MAX_PINNED_CHARS:
            raise Refusal(texts.PINS_TOO_LONG.fill(total=total, most=MAX_PINNED_CHARS))
        return pin

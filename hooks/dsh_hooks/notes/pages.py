"""Notes as the model reads them: the latest that fit in one reply, and how to get the others."""

import re
from pathlib import Path

from dsh_hooks.formatting import spell_call, unused_mark
from dsh_hooks.notebook import MAX_NOTE_CHARS, Note, Pages
from dsh_hooks.notes import texts
from dsh_realms import Language

_ROOM = 16_000
_UNCUT_CHARS = 48_000
"""DSH cuts a tool's result at about 50,000 characters."""
_LABEL_CHARS = 60
_AUTO_SHOWN = 4


def show_notes(pages: Pages, tag: str, *, language: Language, tool: str, session_id: str | None, path: Path) -> str:
    """Write the reply to a read. With no tag it has every pin, and the tag "#7" asks for note 7 and those before it."""
    lines = [texts.WARNING(language, text=warning) for warning in pages.warnings]
    numbered = [(n, note) for n, note in enumerate(pages.notes, 1) if not note.unpin]
    pins = dict(pages.pins)
    if number := re.fullmatch(r"#([0-9]{1,9})", tag):
        wanted = [(n, note) for n, note in numbered if n <= int(number[1])]
    elif tag:
        wanted = [(n, note) for n, note in numbered if (note.tag or "").casefold() == tag.casefold()]
    else:
        latest_auto = [n for n, note in numbered if not (note.is_checkpoint or note.pin)][-_AUTO_SHOWN:]
        wanted = [(n, note) for n, note in numbered if note.is_checkpoint or n in pins or n in latest_auto]
    if not wanted:
        tags = ", ".join(list(dict.fromkeys(note.tag for note in reversed(pages.notes) if note.tag))[:100])
        return "\n".join([*lines, texts.NO_SUCH_TAG(language, tags=tags) if numbered else texts.NO_NOTES(language)])
    latest = _latest_that_fit(wanted, whole_last=bool(tag), most=_UNCUT_CHARS - sum(map(_size, pins.values())))
    older = wanted[: -len(latest)]
    shown = [*((n, note) for n, note in older if n in pins and not tag), *latest]
    mark = unused_mark(f"{note.tag}{note.text}" for _, note in shown)
    lines.append(texts.HEAD(language, shown=len(shown), total=len(numbered), mark=mark))
    if len(shown) < len(wanted):
        call = spell_call(tool, action="read", tag=f"#{older[-1][0]}", session_id=session_id)
        lines.append(f"{mark} {texts.OLDER(language, call=call)}")
    for n, note in shown:
        window = "" if note.compactions is None else texts.WINDOW(language, window=note.compactions + 1)
        label = "".join(f" · {' '.join(each.split())}" for each in (note.tag, note.outcome) if each)
        if note.pin:
            label += (texts.IS_PINNED if n in pins else texts.WAS_PINNED)(language)
        lines.append(f"{mark} {texts.LABEL(language, number=n, source=note.source, tag=label, window=window)}")
        lines.append(note.text[:MAX_NOTE_CHARS])
        if len(note.text) > MAX_NOTE_CHARS:
            lines.append(f"{mark} {texts.CUT(language, path=path)}")
    return "\n".join(lines)


def _size(note: Note) -> int:
    return len(note.text) + _LABEL_CHARS


def _latest_that_fit(wanted: list[tuple[int, Note]], *, whole_last: bool, most: int) -> list[tuple[int, Note]]:
    """Choose the notes of one reply. For the one asked for, or else the latest checkpoint, it may grow to `most`."""
    shown: list[tuple[int, Note]] = []
    room = _ROOM
    satisfied = False
    for number, note in reversed(wanted):
        room -= _size(note)
        if (room < 0 and satisfied) or (shown and _ROOM - room > most):
            break
        shown.append((number, note))
        satisfied = satisfied or whole_last or note.is_checkpoint or room < 0
    return shown[::-1]

"""Puts a session's figures into words: those of the panel, and the reply to `/context`, which is made of the same."""

from dsh_hooks.formatting import excerpt
from dsh_hooks.panel import texts
from dsh_hooks.panel.notes import ShownNote, ShownNotes
from dsh_hooks.panel.overview import Overview
from dsh_realms import Language


def words_for(view: Overview, language: Language) -> dict[str, str]:
    """Return every label and sentence that the panel shows round its figures."""
    words = {name: text(language) for name, text in texts.LABELS.items()}
    lead = texts.UNKNOWN(language) if view.room is None else _room(view, " tokens", language)
    shown, total = (len(view.notes.latest), view.notes.total) if view.notes else (0, 0)
    return words | {
        "heading": texts.NUMBERED(language, number=view.compactions + 1) if view.compactions else words["title"],
        "total": f"{_used(view)} / {view.window:,}" if view.window else _used(view),
        "lead": lead[0].upper() + lead[1:],
        "point": texts.POINTS[view.cause](language),
        "allNotes": texts.ALL_NOTES(language, total=total) if shown < total else "",
    }


def spell(view: Overview, language: Language) -> str:
    """Write the reply to `/context`. DSH shows its first line and folds the rest away.

    Each quoted text keeps to one line, so that none can pose as a line of ours.
    """
    words = words_for(view, language)
    opening = texts.USED if view.window else texts.USED_OF_UNKNOWN
    lines = [opening(language, used=_used(view), window=view.window, room=_room(view, "", language))]
    lines += [f"{words[tick.kind]}: {tick.tokens:,}" for tick in view.marks]
    lines.append(texts.COMPACTIONS(language, count=view.compactions))
    notes = view.notes or ShownNotes(0, [], [], [])
    sections = {
        words["parts"]: [_row(part.tokens, part.pct, words[part.kind]) for part in view.parts if part.tokens],
        words["largest"]: [
            _row(item.tokens, item.pct, f"{item.label or words[item.kind]} (seq {item.seq}) {item.preview}")
            for item in view.largest
        ],
        words["pins"]: [*map(_note_row, notes.pins)],
        words["notes"]: [*map(_note_row, notes.latest), *notes.warnings],
    }
    for title, rows in sections.items():
        lines += ["", title, *rows] if rows else []
    if view.new_window and view.new_window["waiting"]:
        lines += ["", words["waiting"]]
    return "\n".join(lines)


def _note_row(note: ShownNote) -> str:
    return f"  #{note.number} {excerpt(note.source)}: {excerpt(note.text)}"


def _used(view: Overview) -> str:
    return f"{'~' if view.estimated else ''}{view.used:,}"


def _room(view: Overview, unit: str, language: Language) -> str:
    room = view.room or 0
    return texts.ROOM[view.compacts, room > 0](language, room=f"{room:,}{unit}")


def _row(tokens: int, pct: int, name: str) -> str:
    return f"{tokens:>9,} {pct:>3}%  {name}".rstrip()

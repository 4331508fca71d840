"""Hits and pages as the model reads them: short, capped in size, and saying how to get the rest."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from dsh_base import Language, translate
from dsh_hooks.formatting import excerpt, local_time, quote, spell_call, unused_mark
from dsh_hooks.history import texts
from dsh_hooks.history.entries import Entry, Found, Hit
from dsh_hooks.history.reading import EntryPart, Page
from dsh_hooks.history.service import ROOM

_WARNINGS_SHOWN = 5
_WINDOWS_SHOWN = 12
_PREDECESSORS_SHOWN = 10


def _label_of(entry: Entry, language: Language) -> str:
    """Say on one line which event or note an entry is."""
    if note := entry.note:
        tag = f" · {excerpt(note.tag)}" if note.tag else ""
        return texts.NOTE_LABEL(language, number=note.number, source=excerpt(note.source), tag=tag)
    return texts.LABEL(language, seq=entry.seq, role=entry.kind.label, window=entry.window, state=entry.state)


class Replies(NamedTuple):
    """Words the replies of the two tools for one session."""

    language: Language
    tool_prefix: str
    has_notes_tool: bool

    @property
    def _read_tool(self) -> str:
        return f"{self.tool_prefix}history_read"

    def hits(
        self, found: Found, session_ids: Sequence[str], match: str, *, name_sessions: bool, titles: Mapping[str, str]
    ) -> str:
        """Word a page of hits. Those that do not fit in `ROOM` are left to the next page.

        `titles` has those of the sessions other than the reader's, whose hits show the title and their date.
        """
        language = self.language
        if len(session_ids) == 1:
            where = texts.ONE_SESSION(language, id=quote(session_ids[0]))
        else:
            where = texts.SESSIONS(language, count=len(session_ids))
        if not found.total:
            nothing = texts.NO_EXACT_HITS if match == "exact" else texts.NO_HITS
            return "\n".join([nothing(language, where=where), *self._warnings(found.warnings)])
        labels = [self._hit_label(hit, name_sessions, titles.get(hit.session_id)) for hit in found.hits]
        mark = unused_mark([*labels, *(hit.entry.text for hit in found.hits)])
        blocks = [f"{mark} {label}\n{''.join(hit.parts())}" for label, hit in zip(labels, found.hits, strict=True)]
        shown = found.hits[: sum(size <= ROOM for size in accumulate(len(block) + 1 for block in blocks))]
        lines = [self._headline(found, shown, where, match), *self._warnings(found.warnings)]
        lines += [self._legend(mark, shown), *blocks[: len(shown)]]
        if left := found.remaining + len(blocks) - len(shown):
            lines.append(f"{mark} {texts.MORE_HITS(language, count=left, cursor=quote(shown[-1].cursor))}")
        cut = [hit.entry for hit in shown if len(hit.entry.text) < hit.length]
        if any(entry.note is None for entry in cut):
            lines.append(f"{mark} {texts.HOW_TO_READ(language, tool=self._read_tool)}")
        if self.has_notes_tool and any(entry.note for entry in cut):
            lines.append(f"{mark} {texts.HOW_TO_READ_NOTE(language, tool=f'{self.tool_prefix}notes')}")
        return "\n".join(lines)

    def predecessors(self, session_ids: Sequence[str], query: str) -> str:
        """Tell a successor, whose search did not find the text, how to search the sessions before it."""
        call = spell_call(f"{self.tool_prefix}history_search", query=query, session_id=session_ids[-1])
        ids = ", ".join(map(quote, session_ids[::-1][:_PREDECESSORS_SHOWN]))
        return texts.PREDECESSORS(self.language, ids=ids, call=call)

    def _headline(self, found: Found, shown: list[Hit], where: str, match: str) -> str:
        language = self.language
        ranked = sum(hit.ranked for hit in shown)
        exact = texts.HITS(language, shown=len(shown) - ranked, total=found.exact, where=where)
        if not found.ranked:
            return exact
        if match == "ranked":
            return texts.RANKED_HITS(language, shown=ranked, total=found.ranked, where=where)
        first = exact if found.exact else texts.NONE_EXACT(language, where=where)
        if not ranked:
            return f"{first} {texts.RANKED_LATER(language, total=found.ranked)}"
        return f"{first} {texts.THEN_RANKED(language, shown=ranked, total=found.ranked)}"

    def page(self, page: Page, session_id: str, *, from_seq: int | None, to_seq: int | None, own: bool) -> str:
        """Word a page of events, with the calls that read on."""
        language = self.language
        lines = self._warnings(page.warnings)
        if from_seq is None and to_seq is None:
            lines.append(texts.OUTLINE(language, id=quote(session_id), windows=_outline(page.windows)))
        if not page.excerpts:
            return "\n".join([*lines, texts.NO_EVENTS(language, last=page.last_seq)])
        mark = unused_mark([part.entry.text for part in page.excerpts])

        def go_on(**arguments: int | None) -> str:
            call = spell_call(self._read_tool, **arguments, session_id=None if own else session_id)
            return f"{mark} {texts.GO_ON(language, call=call)}"

        lines.append(self._legend(mark, page.excerpts))
        for part in page.excerpts:
            seq = part.entry.seq
            lines += [f"{mark} {self._label(part)}", part.entry.text]
            if (spill := part.entry.spill) and (spill.lost or not spill.read):
                lines.append(f"{mark} {texts.SPILLED(language, path=quote(spill.named))}")
            if part.end < part.length:
                lines.append(go_on(from_seq=seq, to_seq=seq if from_seq is None else to_seq, offset=part.end))
            elif part is page.excerpts[-1] and page.next_seq is not None:
                lines.append(go_on(from_seq=page.next_seq, to_seq=to_seq))
        return "\n".join(lines)

    def _legend(self, mark: str, parts: Sequence[Hit | EntryPart]) -> str:
        """Say how labels are marked, and what the states in them mean."""
        states = {part.entry.state for part in parts}
        meanings = [text(self.language) for state, text in texts.STATES.items() if state in states]
        return " ".join([texts.QUOTED(self.language, mark=mark), *meanings])

    def _hit_label(self, hit: Hit, name_session: bool, title: str | None) -> str:
        session = f"{texts.IN_SESSION(self.language, id=quote(hit.session_id))} · " if name_session else ""
        if title is not None:
            session += (f"{quote(title)} · " if title else "") + f"{local_time(hit.entry.time, '%Y-%m-%d')} · "
        return session + self._label(hit) + (f" · {texts.RANKED(self.language)}" if hit.ranked else "")

    def _label(self, part: Hit | EntryPart) -> str:
        size = len(part.entry.text)
        label = _label_of(part.entry, self.language)
        if size == part.length:
            return label
        return f"{label} · {texts.PART(self.language, offset=part.offset, size=size, length=part.length)}"

    def _warnings(self, warnings: list[str]) -> list[str]:
        lines = [
            texts.WARNING(self.language, text=excerpt(translate(text, self.language), 400))
            for text in warnings[:_WARNINGS_SHOWN]
        ]
        more = len(warnings) - len(lines)
        return [*lines, texts.MORE_WARNINGS(self.language, count=more)] if more else lines


def _outline(windows: list[tuple[int, int]]) -> str:
    items = [f"#{number} {first}–{last}" for number, (first, last) in enumerate(windows, start=1)]
    if (hidden := len(items) - _WINDOWS_SHOWN) > 1:
        items[1 : hidden + 1] = [f"#2–#{hidden + 1} {windows[1][0]}–{windows[hidden][1]}"]
    return ", ".join(items)

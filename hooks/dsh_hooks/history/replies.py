"""Hits and pages as the model reads them: short, capped in size, and saying how to get the rest."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from dsh_hooks.formatting import excerpt, quote, spell_call, unused_mark
from dsh_hooks.history import texts
from dsh_hooks.history.reading import Excerpt, Page
from dsh_hooks.history.search import Found, Hit
from dsh_realms import Language, translate

ROOM = 12_000
"""Characters of hits, or of events' text, in one reply. DSH would cut a result some four times as long."""

_WARNINGS_SHOWN = 5
_WINDOWS_SHOWN = 12


class Replies(NamedTuple):
    language: Language
    read_tool: str

    def hits(self, found: Found, session_ids: Sequence[str], *, name_sessions: bool) -> str:
        language = self.language
        if len(session_ids) == 1:
            where = texts.ONE_SESSION(language, id=quote(session_ids[0]))
        else:
            where = texts.SESSIONS(language, count=len(session_ids))
        if not found.total:
            return "\n".join([texts.NO_HITS(language, where=where), *self._warnings(found.warnings)])
        mark = unused_mark([hit.entry.text for hit in found.hits])
        blocks = [f"{mark} {self._hit_label(hit, name_sessions)}\n{''.join(hit.parts())}" for hit in found.hits]
        shown = sum(size <= ROOM for size in accumulate(len(block) + 1 for block in blocks))
        lines = [texts.HITS(language, shown=shown, total=found.total, where=where), *self._warnings(found.warnings)]
        lines += [texts.QUOTED(language, mark=mark), *blocks[:shown]]
        if left := found.remaining + len(blocks) - shown:
            lines.append(f"{mark} {texts.MORE_HITS(language, count=left, cursor=quote(found.hits[shown - 1].cursor))}")
        if any(len(hit.entry.text) < hit.length for hit in found.hits[:shown]):
            lines.append(f"{mark} {texts.HOW_TO_READ(language, tool=self.read_tool)}")
        return "\n".join(lines)

    def page(self, page: Page, session_id: str, *, from_seq: int | None, to_seq: int | None, own: bool) -> str:
        language, lines = self.language, self._warnings(page.warnings)
        if from_seq is None and to_seq is None:
            lines.append(texts.OUTLINE(language, id=quote(session_id), windows=_outline(page.windows)))
        if not page.excerpts:
            return "\n".join([*lines, texts.NO_EVENTS(language, last=page.last_seq)])
        mark = unused_mark([part.entry.text for part in page.excerpts])

        def go_on(**arguments: int | None) -> str:
            call = spell_call(self.read_tool, **arguments, session_id=None if own else session_id)
            return f"{mark} {texts.GO_ON(language, call=call)}"

        lines.append(texts.QUOTED(language, mark=mark))
        for part in page.excerpts:
            seq = part.entry.seq
            lines += [f"{mark} {self._label(part)}", part.entry.text]
            if part.spilled_to:
                lines.append(f"{mark} {texts.SPILLED(language, path=quote(part.spilled_to))}")
            if part.end < part.length:
                lines.append(go_on(from_seq=seq, to_seq=seq if from_seq is None else to_seq, offset=part.end))
            elif part is page.excerpts[-1] and page.next_seq is not None:
                lines.append(go_on(from_seq=page.next_seq, to_seq=to_seq))
        return "\n".join(lines)

    def _hit_label(self, hit: Hit, name_session: bool) -> str:
        session = f"{texts.IN_SESSION(self.language, id=quote(hit.session_id))} · " if name_session else ""
        return session + self._label(hit)

    def _label(self, part: Hit | Excerpt) -> str:
        entry, size = part.entry, len(part.entry.text)
        label = texts.LABEL(self.language, seq=entry.seq, role=entry.kind.label, window=entry.window, state=entry.state)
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

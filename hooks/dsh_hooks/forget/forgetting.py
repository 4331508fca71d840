"""One act of forgetting: first where the text is, and then its removal."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from dsh_base import Refusal, unescape_id
from dsh_hooks.archive import StoredSession, list_sessions, project_of, root_of, sessions_of
from dsh_hooks.caches import remove_caches
from dsh_hooks.forget import texts
from dsh_hooks.forget.copies import partial_copies, strings_in, texts_in
from dsh_hooks.forgotten import BLANK, Forgotten
from dsh_hooks.memory import Memory
from dsh_hooks.notebook import Mentions, Note, Notebook, Pins, blank_note, chain_of, verify
from dsh_hooks.transcripts import Interpreter, Item, LogReader, Record, Titled, ToolResult

MIN_BYTES = 4
MAX_TEXTS = 100
"""Each is looked for in all that is read of the session from then on."""

_SHOWN_AROUND = 40


class Occurrence(NamedTuple):
    """An event, a note or a remembered entry that holds the text."""

    session_id: str
    seq: int | None
    note: int | None
    snippet: str
    """The words round the first place, with the text already blanked."""
    entry: int | None = None
    """The number of an entry in the memory of the session's project."""


class Forgetting:
    """Finds what is to be forgotten when it is made, and changes nothing until `carry_out`. Both block.

    `typed` is a text that the user gave. `wholes` are those of an event or a note, whose sentences go too wherever
    they were quoted.
    """

    def __init__(
        self, home: Path, notebook: Notebook, session: StoredSession, typed: str | None, wholes: Sequence[str] = ()
    ) -> None:
        given = [each.strip() for each in (typed, *wholes) if each is not None]
        self.texts = [each for each in dict.fromkeys(given) if len(each.encode()) >= MIN_BYTES]
        if not self.texts or (typed is not None and typed.strip() not in self.texts):
            raise Refusal(texts.TOO_SHORT.fill(least=MIN_BYTES))
        self._home = home
        self._notebook = Notebook(notebook.folder)  # with no home, it gives the notes as they are stored
        self._is_done = False
        self.warnings: list[str] = []
        self.sessions = relatives_of(session, self._notebook, self.warnings)
        self._forgotten = Forgotten.from_texts([*self.texts, *self._copies(wholes)])
        self._memories = self._memories_with_the_text(root_of(session.path))
        self.findings = [finding for session_id in self.sessions for finding in self._find(session_id)]
        self.findings += [finding for findings in self._memories.values() for finding in findings]
        self.unrelated = [each for each in self._other_noted_sessions() if self._has_noted(each)]
        """The sessions that are no relatives and have the text in their notes. They are left as they are."""

    def carry_out(self, now: int) -> None:
        """Record the texts, rewrite the notes and the projects' entries, and remove the caches.

        The record comes first. From then on nothing shows or stores the texts, even if the rest is cut short.
        """
        for session_id in self.sessions:
            self._forgotten.save(self._home, session_id)
        try:
            for session_id in self.sessions:
                self._notebook.rewrite(session_id, Forgotten.of(self._home, [session_id]))
            for memory in self._memories:
                memory.forget(self._forgotten)
            remove_caches(self._home)
        except OSError as error:
            raise Refusal(texts.STILL_STORED.fill(cause=error)) from error
        for session in filter(None, self.sessions.values()):
            for number, pin in self._notebook.read_with_inherited(session).pins:
                if pin.text == BLANK:
                    Pins.of(session, self._notebook).remove(number, Note(ts=now, source="user", text=""))
        self._is_done = True

    def outcome(self) -> list[str]:
        """Tell the user, in phrases of both languages, what was found or done and where the text remains."""
        notes = sum(each.seq is None for each in self.findings)
        counts = {"events": len(self.findings) - notes, "notes": notes, "sessions": len(self.sessions)}
        lines: list[str] = [texts.FOUND.fill(**counts) if self.findings else texts.NOT_FOUND.fill()]
        lines.append((texts.DONE if self._is_done else texts.NOT_YET).fill())
        if self.unrelated:
            lines.append(texts.UNRELATED.fill(ids=", ".join(self.unrelated)))
        return [*lines, texts.STILL_IN_DSH.fill()]

    def _memories_with_the_text(self, root: Path) -> dict[Memory, list[Occurrence]]:
        """Find the text in the entries of the sessions' projects.

        Every session of such a project may have been told the entry, so they all join `sessions`.
        """
        found = {}
        folders = {each.header.cwd: each.id for each in self.sessions.values() if each and each.header.cwd}
        for project, (folder, session_id) in {project_of(each[0]): each for each in folders.items()}.items():
            memory = Memory(self._home, project)
            try:
                entries = memory.entries()
            except Refusal as error:
                self.warnings.append(str(error))
                continue
            blanked = {each.number: text for each in entries if (text := self._forgotten.blank(each.text)) != each.text}
            if blanked:
                found[memory] = [Occurrence(session_id, None, None, _snippet(text), n) for n, text in blanked.items()]
                self.sessions |= {each.id: each for each in sessions_of(project, root, folder)}
        return found

    def _copies(self, wholes: Sequence[str]) -> list[str]:
        """Find the parts of the texts that briefs, replies, notes and titles hold, which the whole would not match."""
        said: list[str] = []
        titles: list[str] = []
        for session_id in self.sessions:
            said += strings_in(msgspec.to_builtins(self._notebook.read(session_id).notes))
            for _, item in self._events(session_id):
                if not isinstance(item, ToolResult):
                    (titles if isinstance(item, Titled) else said).extend(texts_in(item))
        rest = "\0".join(map(Forgotten.from_texts(self.texts).blank, dict.fromkeys(said)))
        copies = partial_copies(self.texts, wholes, rest, titles)
        if len(copies) + len(self.texts) > MAX_TEXTS:
            raise Refusal(texts.TOO_MANY.fill(most=MAX_TEXTS))
        return copies

    def _find(self, session_id: str) -> Iterator[Occurrence]:
        for record, _ in self._events(session_id):
            if (blanked := self._forgotten.blank_data(record.data)) != record.data:
                yield Occurrence(session_id, record.seq, None, _snippet(blanked))
        own = self._notebook.read(session_id).notes
        session = self.sessions[session_id]
        inherited = len(self._notebook.read_with_inherited(session).notes) - len(own) if session else 0
        for number, note in enumerate(own, inherited + 1):
            if (blanked := blank_note(note, self._forgotten)) != note:
                yield Occurrence(session_id, None, number, _snippet(msgspec.to_builtins(blanked)))

    def _events(self, session_id: str) -> Iterator[tuple[Record, Item]]:
        """Yield the events of a session that mean something to us, as DSH logged them."""
        if not (session := self.sessions[session_id]):
            return
        interpreter = Interpreter()
        try:
            for record in LogReader(session.path).read_new():
                if item := interpreter.read(record):
                    yield record, item
        except (Refusal, OSError) as error:
            self.warnings = list(dict.fromkeys([*self.warnings, str(error)]))

    def _other_noted_sessions(self) -> list[str]:
        noted = {unescape_id(path.stem) for path in self._notebook.folder.glob("?*.jsonl")}
        return sorted(noted - self.sessions.keys())

    def _has_noted(self, session_id: str) -> bool:
        try:
            return any(blank_note(note, self._forgotten) != note for note in self._notebook.read(session_id).notes)
        except (Refusal, OSError) as error:
            self.warnings.append(str(error))
            return False


def _snippet(blanked: object) -> str:
    before, blank, after = next((each for each in strings_in(blanked) if BLANK in each), "").partition(BLANK)
    return before[-_SHOWN_AROUND:] + blank + after[:_SHOWN_AROUND]


def relatives_of(session: StoredSession, notebook: Notebook, warnings: list[str]) -> dict[str, StoredSession | None]:
    """Find a session's relatives by id, itself first. One that was deleted is None, since its notes may remain."""
    stored = {each.id: each for each in list_sessions(root_of(session.path), warnings)} | {session.id: session}

    @cache
    def predecessors(session_id: str) -> list[str]:
        mentions = Mentions()
        try:
            for item in LogReader(stored[session_id].path).read_items(Mentions.TYPES):
                mentions.add(item)
        except (Refusal, OSError) as error:
            warnings.append(str(error))
        return chain_of(verify(mentions.found, notebook).values())

    def nearest(session_id: str) -> list[str | None]:
        near: list[str | None] = [each.id for each in stored.values() if each.header.parent == session_id]
        if own := stored.get(session_id):
            near += [own.header.parent, *predecessors(session_id)]
        if any(note.handoff for note in notebook.read(session_id).notes):  # only then are other logs worth reading
            near += [each for each in stored if session_id in predecessors(each)]
        return near

    found = [session.id]
    for session_id in found:
        found += [each for each in dict.fromkeys(nearest(session_id)) if each and each not in found]
    return {session_id: stored.get(session_id) for session_id in found}

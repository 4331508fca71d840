"""Tells a session event by event, and makes its brief with no bus and no files."""

from dsh_hooks.brief import Brief, Briefing, render
from dsh_hooks.brief.digest import Digest
from dsh_hooks.brief.hook import FIRST_CONTRIBUTORS, LAST_CONTRIBUTORS
from dsh_hooks.brief.room import room_for
from dsh_hooks.measure import estimate
from dsh_hooks.notebook import Note, Pages
from dsh_hooks.transcripts import Interpreter, Record
from dsh_realms import Session
from tests.support.logs import text_blocks

TOOLS = ("history_read", "history_search", "notes")


class Story:
    def __init__(self):
        self.interpreter = Interpreter()
        self.digest = Digest()
        self.notes = []
        self.seq = 0

    def log(self, type, replaces=None, **data):
        self.seq += 1
        item = self.interpreter.read(Record(type, self.seq, self.seq, data))
        item.replaces = replaces
        self.digest.add(item)
        return self.seq

    def turn(self, text, answer="", *, end="completed", kind="user", **details):
        """Log a turn and return the seq of its prompt. With `end=None` it is left running."""
        self.log("turn/start")
        seq = self.log("user/message", content=text_blocks(text), source={"kind": kind, **details})
        if end:
            self.end(answer, end)
        return seq

    def end(self, answer="", reason="completed"):
        self.log("assistant/message", message={"content": text_blocks(answer)})
        self.log("turn/end", reason={"kind": reason})

    def tool(self, name, result="", /, **arguments):
        self.log("tool/call", callId="c", name=name, arguments=arguments)
        return self.log("tool/result", message={"source": {"callId": "c"}, "content": text_blocks(result)})

    def note(self, text, source="model", **fields):
        place = {"ts": self.seq, "position": self.seq, "compactions": len(self.digest.window_log.windows) - 1}
        self.notes.append(Note(source=source, text=text, **place | fields))

    def brief(self, chars=None, threshold=678_464, staying=0, **options):
        session = Session("s" * 44)
        known = {"stored": None, "received": {}, "language": "en", "tool_prefix": "context_", "tools": TOOLS}
        pages = Pages(self.notes, [])
        briefing = Briefing(session_id=session.id, session=session, digest=self.digest, pages=pages, **known | options)
        parts = [part for contributor in (*FIRST_CONTRIBUTORS, *LAST_CONTRIBUTORS) for part in contributor(briefing)]
        room = room_for(threshold, staying, chars, estimate)
        return render(Brief(briefing.language, tuple(parts)), room, for_successor=briefing.for_successor)

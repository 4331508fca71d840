"""Write transcripts in each of DSH's formats, with the copies of each text that DSH logs beside the original."""

import json
import re

import zstandard

from dsh_base.storage.paths import escape_id

FORMATS = [(0, True), (1, True), (2, True), (3, True), (4, True), (4, False)]
"""(version, compressed)"""

_PACKER = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False)


def text_blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


def encode_line(row):
    """As JavaScript writes it: letters as they are, a lone surrogate as an escape."""
    return json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace") + b"\n"


class Log:
    """A session under `root`, normally `home / "sessions"`. Each method writes one frame and returns the main seq."""

    def __init__(
        self, root, id="s1", *, version=4, compressed=True, cwd="/project", created_at=1_700_000_000_000, **header
    ):
        self.root, self.id, self.version, self.compressed, self.cwd = root, id, version, compressed, cwd
        project = f"--{re.sub(r'[^A-Za-z0-9._]+', '-', cwd).strip('-')}--" if cwd else "_no-cwd"
        name = f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if compressed else ''}"
        self.path = root / project / escape_id(id) / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"")
        self.seq, self.time, self.turn, self.step = 0, created_at, 1, 1
        self.surface, self.rows, self._unwritten, self.unpacked = [], [], [], 0
        known = {"type": "session", "version": version, "id": id, "createdAt": created_at, "delegationDepth": 0}
        seeded = {"isSeeded": False} if version >= 2 else {}
        self.write(encode_line(known | ({"cwd": cwd} if cwd else {}) | seeded | header))

    def frame(self, lines):
        return _PACKER.compress(lines) if self.compressed else lines

    def write(self, lines):
        self.unpacked += len(lines)
        self.write_raw(self.frame(lines))

    def write_raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)

    def add(self, type, data, *, surface=False, replaces=None, sources=None):
        """Queue an event for the next `flush`. `replaces` is a pair of seqs on the surface."""
        row = {"type": type, "seq": self.seq, "time": self.time, "data": data}
        if sources:
            row["sourceEventSeqs"] = sources
        if replaces:
            keys = ("startSeq", "endSeq") if self.version >= 3 else ("start", "end")
            row["surfaceOp"] = {"op": "replace", **dict(zip(keys, replaces, strict=True))}
            self.surface[self.surface.index(replaces[0]) : self.surface.index(replaces[1]) + 1] = [self.seq]
        elif surface:
            row["surfaceOp"] = "append"
            self.surface.append(self.seq)
        self._unwritten.append(row)
        self.seq += 1
        self.time += 250
        return row["seq"]

    def flush(self):
        rows, self._unwritten = self._unwritten, []
        self.rows += rows
        self.write(b"".join(map(encode_line, rows)))

    def event(self, type, data, **placement):
        seq = self.add(type, data, **placement)
        self.flush()
        return seq

    def user(self, text, kind="user"):
        message = {"content": text_blocks(text), "source": {"kind": kind}, "role": "user", "id": f"m{self.seq}"}
        if kind == "user":
            self.add("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [message]})
        return self.event("user/message", message, surface=True)

    def system(self, text):
        message = {"role": "system", "content": text_blocks(text), "source": {"kind": "system-prompt"}}
        return self.event("system/message", self._in_step(message=message), surface=True)

    def assistant(self, text="", *, reasoning="", calls=(), usage=None):
        """`calls` are (id, name, arguments as a JSON string). `tool` logs a whole exchange."""
        content = [{"type": kind, "text": body} for kind, body in (("reasoning", reasoning), ("text", text)) if body]
        content += [{"type": "tool-call", "id": id, "name": name, "arguments": body} for id, name, body in calls]
        ends = [{"type": "block-end", "index": index, "block": block} for index, block in enumerate(content)]
        message = {"role": "assistant", "content": content, "source": {"kind": "model"}, "id": f"m{self.seq}"}
        data = self._in_step(message=message, **({"usage": usage} if usage else {}))
        if self.version >= 2:
            data["stream"] = [{"type": "chunk", "time": self.time, "chunk": end} for end in ends]
        else:
            pieces = self._in_step(index=0, dt=[0], texts=[text[:3], text[3:]])
            self._unwritten.append({"type": "text-chunks", "seq0": self.seq, "time0": self.time, "data": pieces})
            self.seq += 2
            for end in ends:
                self.add("assistant/chunk", self._in_step(chunk=end))
        return self.event("assistant/message", data, surface=True)

    def tool(self, name, arguments, result, *, error=False, usage=None):
        """The assistant's block, the call and its result. Returns the seqs of the call and the result."""
        call_id = f"call_{self.seq}"
        body = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.assistant(calls=[(call_id, name, body)], usage=usage)
        call = self.event("tool/call", self._in_step(callId=call_id, name=name, arguments=body))
        return call, self.result(call_id, result, error=error)

    def result(self, call_id, text, *, error=False, replaces=None):
        body = {"toolCallId": call_id, "content": text_blocks(text), "isError": error}
        if self.version < 4:
            body = {"content": [{"type": "tool-result", **body}]}
        message = {"role": "tool" if self.version >= 4 else "user", "source": {"kind": "tool", "callId": call_id}}
        return self.event("tool/result", self._in_step(message=message | body), surface=True, replaces=replaces)

    def prune(self, seq, shortened):
        original = next(row for row in self.rows if row.get("seq") == seq)
        self.add("compaction/prune", {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq]})
        return self.result(original["data"]["message"]["source"]["callId"], shortened, replaces=(seq, seq))

    def compact(self, summary, *, first=0, keep=0, provider="deepseek-official"):
        """Replace the surface from position `first` up to its last `keep` events. Returns the summary's seq."""
        shadowed = self.surface[first : len(self.surface) - keep]
        named = {"compactionId": f"c{self.seq}"}
        span = {"shadowedRange": {"start": shadowed[0], "end": shadowed[-1]}, "shadowedSeqs": shadowed}
        blocks = text_blocks(summary)
        self.add("compaction/start", named)
        seq = self.add(
            "compaction/summary", named | span | {"summary": blocks, "rawOutput": blocks, "provider": provider}
        )
        source = {"kind": "compact-checkpoint"} if self.version >= 4 else {"kind": "plugin", "plugin": "compact"}
        content = text_blocks("<compacted-summary>", summary, "</compacted-summary>")
        message = {"content": content, "source": source | named, "role": "user", "id": f"m{self.seq}"}
        self.add("user/message", message, replaces=(shadowed[0], shadowed[-1]))
        self.event("compaction/end", named)
        return seq

    def fail_compaction(self, error="the summariser failed"):
        named = {"compactionId": f"c{self.seq}"}
        self.add("compaction/start", named)
        return self.event("compaction/end", named | {"error": error})

    def fork(self, id):
        """A child that starts with this session's events, under the same seqs and in one frame."""
        seed = {"isSeeded": True} if self.version >= 2 else {"seedLength": self.seq}
        form = {"version": self.version, "compressed": self.compressed, "cwd": self.cwd, "created_at": self.time}
        child = Log(self.root, id, **form, parentSession=self.id, origin="subagent", **seed)
        child.seq, child.surface, child._unwritten = self.seq, list(self.surface), list(self.rows)
        child.event("session/end-seed", {"inherited": True} if self.version >= 2 else {})
        return child

    def _in_step(self, **data):
        return {"turn": self.turn, "step": self.step, **data}

"""Generate a long v4 session that the real DSH can resume, with seeded, varied text.

A step is framed, and its reply repeated in `stream`, as DSH does it. The text is English and Chinese prose, code and
logs, drawn from vocabularies with Zipf frequencies; the Chinese has full-width punctuation, which is costly to fold.
"""

import json
import random
import uuid
from itertools import accumulate

from tests.support.logs import Log, text_blocks

FACT = "the Tamarind gateway allows 4417 retries"
"""Said once, early, by the user."""

_LETTERS = "eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvkjxqz"
_COMMON = "the of and to a in is that it for with as on be at by this from or not are but if when then file test error"
_MODEL = {"provider": "deepseek-official", "model": "deepseek-v4-flash"}


class Writer:
    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self._words = _COMMON.split() + ["".join(rng.choices(_LETTERS, k=rng.randint(3, 10))) for _ in range(20_000)]
        characters = [chr(code) for code in rng.sample(range(0x4E00, 0x9FA5), 2500)]
        self._chinese = ["".join(rng.choices(characters, k=rng.choice((1, 2, 2, 2, 3)))) for _ in self._words]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def words(self, count, chinese=False):
        return self.random.choices(self._chinese if chinese else self._words, cum_weights=self._zipf, k=count)

    def prose(self, sentences):
        rng = self.random
        if rng.random() < 0.3:
            clauses = ("".join(self.words(rng.randint(3, 7), True)) for _ in range(2 * sentences))
            return "".join(clause + rng.choice("，，，。。：；？") for clause in clauses)
        lines = (" ".join(self.words(rng.randint(6, 18))).capitalize() for _ in range(sentences))
        return " ".join(line + rng.choices([".", "?", " — déjà vu.", " ✓"], [90, 6, 2, 2])[0] for line in lines)

    def code(self, lines):
        forms = ("def {}_{}({}, {}):", '    {} = {}.get("{}\\{}")', "    return {}[{}] + {}.{}()", "    # {} {} {} {}")
        return "\n".join(self.random.choice(forms).format(*self.words(4)) for _ in range(lines))

    def log(self, lines):
        rng = self.random
        starts = (
            f"12:{rng.randrange(60):02} {rng.choice(('INFO', 'WARN'))} id={rng.getrandbits(24):x}" for _ in range(lines)
        )
        return "\n".join(f"{start} {' '.join(self.words(5))}" for start in starts)

    def output(self):
        size = min(int(self.random.lognormvariate(3.4, 1.0)) + 1, 600)
        return self.random.choice((self.code, self.log, lambda size: self.prose(size // 2 + 1)))(size)

    def id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))


def generate(root, events, *, id="long", cwd="/project", seed=1):
    """A session of at least `events` events, compacted every thousand or so."""
    log, writer = Log(root, id, cwd=cwd), Writer(seed)
    log.turn = log.prompt = log.cached = 0
    while log.seq < events:
        _turn(log, writer)
        log.rows.clear()
    return log


def _turn(log, writer):
    log.turn += 1
    text = writer.prose(writer.random.randint(1, 6)) + (f" Remember: {FACT}." if log.turn == 3 else "")
    message = {"content": text_blocks(text), "source": {"kind": "user"}, "role": "user", "id": writer.id()}
    log.event("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [message]})
    log.add("turn/start", {"turn": log.turn})
    log.add("agent/inbox/spliced", {"target": "next-turn", "start": 0, "removedCount": 1, "inserted": []})
    if len(log.surface) > 400:
        _compact(log, writer)
    steps = writer.random.randint(1, 9)
    for step in range(1, steps + 1):
        place = {"turn": log.turn, "step": step}
        log.add("step/start", place)
        if log.turn == step == 1:
            system = {"role": "system", "content": text_blocks(writer.prose(20)), "source": {"kind": "system-prompt"}}
            log.add("system/message", place | {"message": system | {"id": writer.id()}}, surface=True)
        if step == 1:
            log.add("user/message", message, surface=True)
            log.prompt += len(text) // 3
        if log.turn == step == 1:
            log.add("request/context", _MODEL | {"contextWindow": 262_144})
        log.flush()
        _step(log, writer, place, last=step == steps)
        log.add("step/end", place)
    log.event("turn/end", {"turn": log.turn, "reason": {"kind": "completed"}})


def _step(log, writer, place, last):
    rng = writer.random
    blocks = [{"type": "reasoning", "text": writer.prose(rng.randint(1, 14))}, *text_blocks(writer.prose(1 + 3 * last))]
    call = {"id": f"call_{rng.getrandbits(48):x}", "name": rng.choice(("bash", "bash", "read", "write"))}
    if not last:
        body = {"content": writer.code(rng.randint(5, 30))} if call["name"] == "write" else {}
        arguments = json.dumps({"file_path": "/".join(writer.words(3)), **body}, ensure_ascii=False)
        blocks.append({"type": "tool-call", **call, "arguments": arguments})
    reply = {"role": "assistant", "content": blocks, "source": {"kind": "model", **_MODEL}, "id": writer.id()}
    output = sum(len(block.get("text") or block["arguments"]) for block in blocks) // 3
    usage = {"inputTokens": log.prompt - log.cached, "cacheReadTokens": log.cached, "outputTokens": output}
    log.cached, log.prompt = log.prompt, log.prompt + output
    log.add(
        "assistant/message",
        place | {"message": reply, "usage": usage, "stream": _stream(blocks, log.time, rng)},
        surface=True,
    )
    if last:
        return
    seq = log.event("tool/call", place | {"callId": call["id"], "name": call["name"], "arguments": arguments})
    source = {"kind": "tool", "callId": call["id"]}
    text = writer.output()
    log.prompt += len(text) // 3
    result = {"role": "tool", "source": source, "toolCallId": call["id"], "content": text_blocks(text)}
    message = result | {"isError": False, "id": writer.id()}
    log.add("tool/result", place | {"message": message}, surface=True, sources=[seq])
    log.flush()


def _stream(blocks, time, rng):
    def chunk(**fields):
        return {"type": "chunk", "time": time, "chunk": fields}

    stream = []
    for index, block in enumerate(blocks):
        whole = block.get("text") or block["arguments"]
        pieces = [whole[at : at + 5] for at in range(0, len(whole), 5)]
        run = {"type": f"{block['type']}-chunks", "time0": time, "index": index}
        run["dt"] = rng.choices((0, 1, 20), k=len(pieces) - 1)
        run |= {"texts": pieces} if "text" in block else {"id": block["id"], "name": block["name"], "args": pieces}
        stream += [chunk(type="block-start", index=index, blockType=block["type"]), run]
        stream.append(chunk(type="block-end", index=index, block=block))
    return stream


def _compact(log, writer):
    shadowed, named, summary = log.surface[1:], {"compactionId": writer.id()}, text_blocks(writer.prose(20))
    start = log.add("compaction/start", named | {"turn": log.turn})
    span = {"shadowedRange": {"start": shadowed[0], "end": shadowed[-1]}, "shadowedSeqs": shadowed}
    log.add("compaction/summary", named | span | _MODEL | {"summary": summary, "shadowedTokenCount": 100_000})
    message = {"content": summary, "source": {"kind": "compact-checkpoint", **named}, "role": "user", "id": writer.id()}
    log.add("user/message", message, replaces=(shadowed[0], shadowed[-1]), sources=[start, start + 1, *shadowed])
    log.event("compaction/end", named | {"turn": log.turn})
    log.cached, log.prompt = 0, 1000

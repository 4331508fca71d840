"""The index against a reader that parses everything afresh, through appends, truncation and replacement."""

import io
import json
import shutil
import unicodedata

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_hooks.caches import cache_root
from dsh_hooks.history.index import IndexPool
from tests.support.logs import FORMATS, Log

LETTERS = 'aAbBsßＡｂ超时，,"\\\n🦊Σς '
TEXT = st.text(LETTERS, min_size=1, max_size=30)
STEP = st.one_of(
    st.tuples(st.sampled_from(["user", "assistant", "tool", "pruned tool", "compact", "replace"]), TEXT),
    st.tuples(st.just("truncate"), st.integers(1, 600)),
    st.tuples(st.sampled_from(["restart", "drop cache"]), st.none()),
)


def naive_fold(text):
    return unicodedata.normalize("NFKC", text).casefold()


def naive_rows(path):
    data = path.read_bytes()
    if path.suffix == ".zstd":
        packed, whole = data, io.BytesIO()
        while packed:
            frame = zstandard.ZstdDecompressor().decompressobj()
            lines = frame.decompress(packed)
            whole.write(lines if frame.eof else b"")
            packed = frame.unused_data
        data = whole.getvalue()
    for line in data.split(b"\n")[1:]:
        try:
            yield json.loads(line)
        except ValueError:
            return


def naive_search(path, query):
    texts, surface, ever, blocks = {}, [], set(), {}
    for row in naive_rows(path):
        seq, data, op = row.get("seq"), row["data"], row.get("surfaceOp")
        if op:
            ever.add(seq)
        if isinstance(op, dict):
            _, first, last = op.values()
            surface[surface.index(first) : surface.index(last) + 1] = [seq]
        elif op:
            surface.append(seq)
            content = data.get("message", data)["content"]
            [block] = content[0].get("content", content)
            if block["type"] == "tool-call":
                blocks[block["id"]] = seq
            texts[seq] = block.get("text") or "T\nk: " + json.loads(block["arguments"])["k"]
        elif row["type"] == "tool/call":
            texts[seq] = texts.pop(blocks[data["callId"]])
        elif row["type"] == "compaction/summary":
            texts[seq] = data["summary"][0]["text"]
    return [
        (seq, "current" if seq in surface else "shadowed" if seq in ever else "log-only")
        for seq in sorted(texts, reverse=True)
        if naive_fold(query) in naive_fold(texts[seq])
    ]


@pytest.mark.parametrize(("version", "compressed"), [FORMATS[0], *FORMATS[-2:]])
@settings(derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(st.tuples(STEP, st.text(LETTERS, min_size=1, max_size=2)), min_size=5, max_size=25))
def test_the_index_agrees_with_a_naive_reader(tmp_path, root, find, small_segments, version, compressed, steps):
    log, pool = Log(root, version=version, compressed=compressed), IndexPool(tmp_path)
    header, intact = log.path.stat().st_size, None
    for (action, value), query in steps:
        if intact:  # As DSH does when it opens a torn log: cut back to a whole frame, then write on.
            log.path.write_bytes(intact[0])
            log.seq, log.surface, intact = *intact[1:], None
        match action:
            case "user" | "assistant":
                getattr(log, action)(value)
            case "tool":
                log.tool("T", {"k": value}, value[::-1])
            case "pruned tool":
                log.prune(log.tool("T", {"k": ""}, value)[1], value[:3])
            case "compact" if log.surface:
                log.compact(value, keep=len(log.surface) // 3)
            case "replace":
                log = Log(root, version=version, compressed=compressed)
                log.user(value)
            case "truncate":
                intact = log.path.read_bytes(), log.seq, list(log.surface)
                log.tool("T", {"k": query}, query)
                find(log, query, using=pool)
                log.path.write_bytes(log.path.read_bytes()[: max(log.path.stat().st_size - value, header)])
            case "restart":
                pool = IndexPool(tmp_path)
            case "drop cache":
                shutil.rmtree(cache_root(tmp_path), ignore_errors=True)
        hits = find(log, query, using=pool, limit=999).hits
        assert [(hit.entry.seq, hit.entry.state) for hit in hits] == naive_search(log.path, query)
        assert all(naive_fold(query) in naive_fold(hit.parts()[1]) for hit in hits)

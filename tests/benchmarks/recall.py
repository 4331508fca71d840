"""How often search finds what a question is about: `python -m tests.benchmarks.recall [LOCOMO_FOLDER]`.

Each question is put, as it stands, to `history_search` in the real DSH, and the hits are read from the request that the
model then receives. The peer is plain FTS5 over the same events: BM25, Porter stems, any word.
The rows that say "held out" are the result. Those that say "development" are for tuning.

LOCOMO_FOLDER has a JSON file for each conversation of LoCoMo (Maharana and others, ACL 2024), in the form
`{turns: [{id, speaker, text}], questions: [{question, evidence: [turn id]}]}`.
"""

import argparse
import json
import random
import re
import sqlite3
import sysconfig
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from dsh_hooks.archive import open_session
from dsh_hooks.history.index import IndexPool
from dsh_hooks.history.reading import read
from tests.support import corpus
from tests.support.logs import Log
from tests.support.rig import Chat, launch, ours

QUESTIONS = Path(__file__).with_name("questions")
SOURCE_FILES = """
    http/client.py http/cookies.py ssl.py socket.py logging/handlers.py csv.py gzip.py queue.py sched.py smtplib.py
    tracemalloc.py zoneinfo/_zoneinfo.py multiprocessing/pool.py asyncio/timeouts.py asyncio/locks.py configparser.py
    unittest/runner.py timeit.py venv/__init__.py zipapp.py urllib/robotparser.py imaplib.py shelve.py profile.py
"""
"""Modules of Python's own library, on the sessions' topics. The model "reads" them between the turns."""
AT_ONCE = 25
TUNED_ON = {"26", "41", "43"}
"""The conversations of LoCoMo on which the ranking was tuned. Their rows are no measure of it."""


class Question(NamedTuple):
    group: str
    text: str
    evidence: set[int]


def coding_session(root, cwd):
    """One session of all the tasks, so that each distracts from the others, with bulk work between the turns."""
    log, rng, questions = Log(root, "coding", cwd=cwd), random.Random(0), []
    for path in sorted(QUESTIONS.glob("*/*.txt")):
        for role, body in re.findall(r"^@(\w+) (.*?)(?=^@|\Z)", path.read_text("utf-8"), re.DOTALL | re.MULTILINE):
            text, *asked = body.strip().split("\n? ")
            if role == "user" and log.seq and rng.random() < 0.7:
                _bulk_work(log, rng)
            seq = _log_event(log, role, text)
            for question in asked:
                language = "English" if question.isascii() else "Chinese"
                questions.append(Question(f"{path.parent.name.replace('_', ' ')}, {language}", question, {seq}))
    return log, questions


def _log_event(log, role, text):
    if role in ("user", "model", "think"):
        return log.user(text) if role == "user" else log.assistant(**{"text" if role == "model" else "reasoning": text})
    if role == "result":
        return log.result("call", text)
    path, _, content = text.partition("\n")
    arguments = json.dumps({"command": text} if role == "bash" else {"file_path": path, "new_string": content})
    log.assistant(calls=[("call", role, arguments)])
    return log.event("tool/call", {"callId": "call", "name": role, "arguments": arguments})


def _bulk_work(log, rng):
    name = rng.choice(SOURCE_FILES.split())
    source = Path(sysconfig.get_path("stdlib"), name).read_text("utf-8")
    start = rng.randrange(max(len(source) - 20_000, 1))
    log.user(rng.choice([corpus.english, corpus.chinese])(200, rng.random()))
    log.tool("read", {"file_path": f"vendor/{name}"}, source[start : start + 20_000])
    log.tool("bash", {"command": "cat docs/故障记录.md"}, corpus.chinese(2_000, rng.random()))
    for _ in range(3):
        failure = f"FAILED tests/test_worker.py::test_retry - TimeoutError: connection {rng.randrange(999)} timed out"
        log.tool("bash", {"command": "pytest -q"}, f"{failure}\n1 failed, {rng.randrange(300)} passed")
    log.assistant(rng.choice([corpus.english, corpus.chinese])(400, rng.random()))


def conversation(root, cwd, path):
    """One message a turn, as `speaker: text`. The first speaker is the user."""
    data, log = json.loads(path.read_text("utf-8")), Log(root, f"locomo-{path.stem}", cwd=cwd)
    first = data["turns"][0]["speaker"]
    seqs = {
        turn["id"]: (log.user if turn["speaker"] == first else log.assistant)(f"{turn['speaker']}: {turn['text']}")
        for turn in data["turns"]
    }
    asked = data["questions"]
    group = "development" if path.stem in TUNED_ON else "held out"
    return log, [Question(group, each["question"], {seqs[id] for id in each["evidence"]}) for each in asked]


def ask_tool(dsh, log, questions, count):
    for start in range(0, len(questions), AT_ONCE):
        batch = questions[start : start + AT_ONCE]
        calls = [ours("history_search", query=each.text, session_id=log.id, limit=count) for each in batch]
        for request in Chat(dsh).turn("Look these up.", *calls)[1:]:
            yield [int(seq) for seq in re.findall(r"^§\d* seq (\d+)", request.results[0].text, re.MULTILINE)]


def ask_peer(home, log, questions, count):
    page = read(IndexPool(home), open_session(log.path), from_seq=0, limit=log.seq)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE events USING fts5(text, tokenize='porter unicode61')")
    rows = [(each.entry.seq, each.entry.text) for each in page.excerpts]
    database.executemany("INSERT INTO events (rowid, text) VALUES (?, ?)", rows)
    for question in questions:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", question.text))
        best = database.execute("SELECT rowid FROM events WHERE events MATCH ? ORDER BY rank LIMIT ?", (words, count))
        yield [seq for (seq,) in best]


def recall(question, seqs):
    return len(question.evidence.intersection(seqs)) / len(question.evidence)


def measure(dsh, title, sessions, count):
    scores = []
    for log, questions in sessions:
        answers = zip(
            questions, ask_tool(dsh, log, questions, count), ask_peer(dsh.home, log, questions, count), strict=True
        )
        scores += [(each.group, recall(each, found), recall(each, plain)) for each, found, plain in answers]
    for group in sorted({group for group, _, _ in scores}):
        _, found, plain = zip(*(each for each in scores if each[0] == group), strict=True)
        print(f"| {title} at {count}: {group} | {len(found)} | {mean(found):.3f} | {mean(plain):.3f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", nargs="?", type=Path, help="without it, only the coding sessions are asked about")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, launch(Path(folder).resolve()) as dsh:
        place = dsh.home / "sessions", str(dsh.workspace)
        print("| Recall | Questions | Ours | Plain FTS5 |\n|---|--:|--:|--:|")
        measure(dsh, "Coding", [coding_session(*place)], 5)
        if args.locomo:
            measure(dsh, "LoCoMo", [conversation(*place, path) for path in sorted(args.locomo.glob("*.json"))], 10)


if __name__ == "__main__":
    main()

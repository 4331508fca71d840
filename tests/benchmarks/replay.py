"""What a new window holds of what real work needs next. Run: python -m tests.benchmarks.replay FOLDER

Recorded coding sessions are played through the real DSH, with a new window after every 30 steps and no checkpoint. The
first request of each window is compared with what the session really did in its next 10 steps. The figures show what a
model would have at hand, not what it would do. `tests/benchmarks/recordings.py` gives the form of a recording.
"""

import argparse
import json
import re
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from dsh_hooks.flags import post_request, rollover_flags
from tests.benchmarks.recordings import play, read_recordings, replaying
from tests.support import corpus

CONFIG = '[hooks.rollover]\nmode = "notes"\n[hooks.window]\ndefault = 131072\n'
STEPS_PER_WINDOW = 30
STEPS_AHEAD = 10
FIXED_ROOM = 60_000
KEEPERS = ("dsh-hooks", "The newest text, as many characters as ours", f"The newest {FIXED_ROOM:,} characters")

_WORD = re.compile(r"\w+(?:\.\w+)*", re.ASCII)
_MARK_OF_A_NAME = re.compile(r"[\d._]|.[A-Z]")
_LINE_NUMBER = re.compile(r"^[ \t]*\d+(?::|\t|→)", re.MULTILINE)


class Needs(NamedTuple):
    """What the steps after a cut need from before it."""

    names: set[str]
    passages: list[str]
    questions: list[str]

    def missing_from(self, text):
        bare = squeezed(text)
        return Needs(
            {name for name in self.names if name not in text},
            [passage for passage in self.passages if passage not in bare],
            [question for question in self.questions if question not in bare],
        )


class Cut(NamedTuple):
    """One new window, with what each of the keepers lacks there and the tokens of its first request."""

    session: str
    step: int
    needs: Needs
    missing: list[Needs]
    tokens: list[int]


def squeezed(text):
    return "".join(_LINE_NUMBER.sub("", text).split())


def arguments_of(call):
    return "\n".join(
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in call["arguments"].values()
    )


def text_of(steps):
    """All that these steps put before the model, in order."""
    texts = []
    for step in steps:
        texts += [*step.prompts, step.thinking, step.text]
        texts += [text for call in step.calls for text in (arguments_of(call), call["result"])]
    return "\n".join(filter(None, texts))


def needs_at(steps, cut):
    """Find what the steps from `cut` on use that occurred before it, and that nothing has shown them since."""
    before = text_of(steps[:cut])
    bare_before = squeezed(before)
    names, passages = set(), []
    for number, step in enumerate(steps[cut : cut + STEPS_AHEAD], cut):
        since = "\n".join([text_of(steps[cut:number]), *step.prompts])
        for call in step.calls:
            words = {word for word in _WORD.findall(arguments_of(call)) if len(word) >= 6}
            names |= {word for word in words if _MARK_OF_A_NAME.search(word) and word in before and word not in since}
            old = call["arguments"].get("old_string", "")
            if len(old) >= 20 and (bare := squeezed(old)) in bare_before and bare not in squeezed(since):
                passages.append(bare)
    questions = [
        squeezed(asked.text[-80:])
        for asked, step in pairwise(steps[:cut])
        if step.prompts and len(step.prompts[0]) <= 200 and "?" in asked.text[-300:]
    ]
    return Needs(names, passages, questions)


def replay(dsh, session, steps, keep=None):
    """Play one recording and return its cuts. The first request of each window is written into the folder `keep`."""
    cuts, requests = [], {}

    def on_request(number, request):
        if number % STEPS_PER_WINDOW == STEPS_PER_WINDOW - 1:
            now = int(time.time() * 1000)
            post_request(rollover_flags(dsh.home), session, ts=now, source="user", checkpoint=False)
        if number % STEPS_PER_WINDOW in (0, STEPS_PER_WINDOW - 1):
            requests[number] = request

    play(dsh, session, steps, on_request)
    # The baselines get the system prompt and the tools, as we do.
    opening = "\n\n".join(steps[0].prompts)
    fixed_text = requests[0].text.replace(opening, "")
    fixed_tokens = requests[0].prompt_tokens - corpus.true_count(opening)
    for number in range(STEPS_PER_WINDOW, len(steps), STEPS_PER_WINDOW):
        request, needs = requests[number], needs_at(steps, number)
        assert not request.extends(requests[number - 1]), f"No window opened in {session} at step {number}."
        earlier = "\n".join([text_of(steps[:number]), *steps[number].prompts])
        newest = [earlier[-room:] for room in (len(request.text) - len(fixed_text), FIXED_ROOM)]
        missing = [needs.missing_from(text) for text in (request.text, *(fixed_text + each for each in newest))]
        tokens = [request.prompt_tokens, *(fixed_tokens + corpus.true_count(text) for text in newest)]
        cuts.append(Cut(session, number, needs, missing, tokens))
        if keep:
            lacks = f"\n\nThis request lacks: {missing[0]}"
            (keep / f"{session}-{number}.txt").write_text(request.text + lacks, encoding="utf-8")
    return cuts


def run(folder, recordings):
    with replaying(folder, recordings, CONFIG) as dsh:
        return [cut for session, steps in recordings.items() for cut in replay(dsh, session, steps, folder)]


def shares(cuts, keeper):
    """Return how many of the names, passages and questions one keeper held, each with how many were needed."""
    needed = [sum(len(cut.needs[kind]) for cut in cuts) for kind in range(len(Needs._fields))]
    return [(count - sum(len(cut.missing[keeper][kind]) for cut in cuts), count) for kind, count in enumerate(needed)]


def print_rows(title, cuts, keepers):
    for keeper in keepers:
        cells = [f"{held / needed:.1%} of {needed}" if needed else "" for held, needed in shares(cuts, keeper)]
        size = mean(cut.tokens[keeper] for cut in cuts)
        print(f"| {title}, {len(cuts)} windows | {KEEPERS[keeper]} | {' | '.join(cells)} | {size:,.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of recordings")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="play only these")
    parser.add_argument("--apart", nargs="+", metavar="NAME", default=[], help="total these by themselves too")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the home and each first request")
    args = parser.parse_args()
    recordings = {name: steps for name, steps in read_recordings(args.folder).items() if name in (args.only or [name])}
    if not recordings:
        parser.error(f"{args.folder} holds no such .jsonl.zst file")
    with tempfile.TemporaryDirectory() as scratch:
        cuts = run((args.keep or Path(scratch)).absolute(), recordings)
    print("| Sessions | Kept by | Names | Passages | Questions | Mean tokens |\n|---|---|--:|--:|--:|--:|")
    for name in recordings:
        if own := [cut for cut in cuts if cut.session == name]:
            print_rows(name, own, [0])
    groups = {
        "The others": [cut for cut in cuts if args.apart and cut.session not in args.apart],
        "Apart": [cut for cut in cuts if cut.session in args.apart],
        "All": cuts,
    }
    for title, group in groups.items():
        if group:
            print_rows(title, group, range(len(KEEPERS)))


if __name__ == "__main__":
    main()

"""How many of the user's rules every later window still holds. Run: python -m tests.benchmarks.retention

Sessions of one-off requests and pastes run on the real DSH, with rules given in passing. The model writes nothing of
them down. A rule counts as kept only if the first request of every later window holds it word for word.
"""

import argparse
import random
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from dsh_hooks.brief.room import room_for
from dsh_realms.testing import ScriptedModel
from tests.support import corpus, pastes
from tests.support.rig import SMALL, launch, ours, shell

RULES = Path(__file__).parent / "rules"
HALVES = ("development", "held_out")
ROOM = room_for(48_000, 0, None, corpus.true_count).usual
WINDOWS = 11
LONGEST = 400
"""Sessions of at least this many turns are reported by themselves."""

BRIEF = re.compile(r"\[context brief\].*?End of the brief\.|\[上下文简报\].*?简报结束。", re.DOTALL)
THINGS = {
    "en": ["billing", "invoice", "login", "search", "refund", "shipping", "profile", "audit", "coupon", "inventory"],
    "zh": ["账单", "发票", "登录", "搜索", "退款", "物流", "用户资料", "审计", "优惠券", "库存"],
}
KEEPERS = ("dsh-hooks", "The newest messages", "The newest messages, without their pastes")


class Turn(NamedTuple):
    prompt: str
    typed: str
    rule: str = ""
    half: str = ""


class Check(NamedTuple):
    """One rule in one window."""

    session: int
    turn: Turn
    fits: bool
    """Whether all the words typed so far would fit the room."""
    held: tuple[bool, ...]
    """By each of the keepers."""


def lines_of(name, language):
    lines = [line for line in (RULES / f"{name}.txt").read_text("utf-8").splitlines() if line and line[0] != "#"]
    return [line for line in lines if bool(re.search("[\u4e00-\u9fff]", line)) == (language == "zh")]


def paste(draw):
    size, seed = draw.choice([1_000, 3_000, 10_000]), draw.randrange(1_000)
    return draw.choice([pastes.log, *pastes.WRITERS])(size, seed).strip()


def plan_session(seed, length, halves):
    """Every eighth turn or so gives a rule: by itself, beside a request, or just before or after a paste."""
    draw, language = random.Random(seed), ("en", "zh")[seed % 2]
    rules = [(rule, half) for half in halves for rule in lines_of(half, language)]
    chosen = draw.sample(rules, min(6 + length // 10, len(rules)))
    given = dict(zip(draw.sample(range(1, length * 9 // 10), len(chosen)), chosen, strict=True))
    requests, turns = lines_of("requests", language), []
    for number in range(length):
        word, other = draw.sample(THINGS["en"], 2)
        names = {"name": f"{draw.choice(['load', 'sync', 'parse'])}_{word}", "file": f"{other}/{word}.py"}
        request = draw.choice(requests).format(thing=draw.choice(THINGS[language]), n=draw.randrange(999), **names)
        rule, half = given.get(number, ("", ""))
        said = [rule] if rule and draw.random() < 0.2 else draw.sample([request, rule], 2)
        said = list(filter(None, said))
        typed = prompt = (" " if language == "en" else "").join(said)
        if draw.random() < (0.4 if rule else 0.12):
            said.insert(draw.randint(0, len(said)), paste(draw))
            prompt = draw.choice(["\n", "\n\n"]).join(said)
        turns.append(Turn(prompt, typed, rule, half))
    return turns


def newest_that_fit(messages):
    kept, left = [], ROOM
    for message in reversed(messages):
        if (left := left - corpus.true_count(message)) < 0:
            break
        kept.append(message)
    return "\n".join(kept)


def play(dsh, session, turns):
    """Run one session. Returns its checks and its number of windows."""
    rollovers = {len(turns) * each // WINDOWS for each in range(1, WINDOWS)} | {len(turns) - 1}
    checks, briefs, latest = [], set(), []
    for number, turn in enumerate(turns):
        steps = [shell("cat work.txt"), ours("new_window", checkpoint="Going on.")] if number in rollovers else []
        dsh.model.queue(*steps, lambda request: latest.append(request) or "Done.", session=f"session-{session}")
        assert dsh.run(turn.prompt, f"session-{session}").reason == "completed", dsh.log
        request = latest.pop()
        if not (found := BRIEF.search(request.text)) or (brief := found[0]) in briefs:
            continue
        briefs.add(brief)
        prompts, typed = [each.prompt for each in turns[:number]], [each.typed for each in turns[:number]]
        in_view = request.text.replace(brief, "")
        windows = [in_view + kept for kept in (brief, newest_that_fit(prompts), newest_that_fit(typed))]
        fits = corpus.true_count("\n".join(typed)) <= ROOM
        rules = [each for each in turns[:number] if each.rule]
        checks += [Check(session, each, fits, tuple(each.rule in text for text in windows)) for each in rules]
    return checks, len(briefs) + 1


def run(folder, lengths, halves):
    """Returns all checks, and each session's number of windows."""
    with launch(folder, model=ScriptedModel(count=corpus.true_count, keep=False), **SMALL) as dsh:
        (dsh.workspace / "work.txt").write_text(corpus.code(7_000), encoding="utf-8")
        played = [play(dsh, seed, plan_session(seed, length, halves)) for seed, length in enumerate(lengths)]
    return [check for checks, _ in played for check in checks], [windows for _, windows in played]


def kept(checks):
    """Returns the number of rules given, and for each keeper the share that it held in every window."""
    given = {(check.session, check.turn) for check in checks}
    lost = [{(check.session, check.turn) for check in checks if not check.held[k]} for k in range(len(KEEPERS))]
    return len(given), [1 - len(each) / len(given) for each in lost]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="leave the held-out rules aside")
    parser.add_argument("--turns", type=int, nargs="+", help="the sessions' lengths, in place of the 20 usual ones")
    args = parser.parse_args()
    halves = HALVES[:1] if args.development else HALVES
    lengths = args.turns or [*[50] * 4, *[75] * 4, *[100] * 4, 150, 150, 250, 250, 400, 400, 500, 500]
    with tempfile.TemporaryDirectory() as folder:
        checks, windows = run(Path(folder), lengths, halves)
    print(f"{len(lengths)} sessions, {sum(lengths):,} turns, {min(windows)} to {max(windows)} windows each.")
    print(f"{len({check.turn.rule for check in checks})} different rules. The room is {ROOM:,} tokens.\n")
    print(f"| Rules | Where | Given | {' | '.join(KEEPERS)} |\n|---|---|--:|--:|--:|--:|")
    places = {
        "while the typed words fit the room": lambda check: check.fits,
        "all sessions": lambda check: True,
        f"sessions of {LONGEST} turns or more": lambda check: lengths[check.session] >= LONGEST,
    }
    for half in halves:
        for place, counts in places.items():
            if chosen := [check for check in checks if check.turn.half == half and counts(check)]:
                given, shares = kept(chosen)
                print(f"| {half.replace('_', ' ')} | {place} | {given} |", *(f"{each:.1%} |" for each in shares))
    lost = sorted({check.turn.rule for check in checks if not check.held[0]})
    print("\nLost by dsh-hooks at least once:", *lost or ["none"], sep="\n  ")


if __name__ == "__main__":
    main()

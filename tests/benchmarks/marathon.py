"""One task through many windows of the real DSH, with and without the plugin. Run: python -m tests.benchmarks.marathon

The model is a function of its request alone: it reads the goal and its own progress out of what it was sent. Stock DSH
does the same reading. It has no search, and its summariser is a script, so it is not asked for the facts.
"""

import argparse
import random
import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from dsh_realms.testing import Dsh, ScriptedModel, say
from dsh_realms.testing.model import Totals
from tests.support import corpus
from tests.support.rig import installed, ours, shell
from tests.support.windows import children

WINDOW = {"window": 131_072, "max_tokens": 8_192, "compaction": {"headroomTokens": 8_192}, "timeout": 1800}
GOAL = (
    "GOAL: read part-1.txt to part-{parts}.txt in order. Pause after part {pause}. Hand off after part {handoff}. "
    "Then give the values of key-1 to key-{facts}."
)
_GOAL = re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>\\d+)", re.escape(GOAL)))
CACHED_PRICE = 1 / 50
"""That of a cached token, where a new one costs 1."""
_WRITERS = ((corpus.english, 44_000), (corpus.code, 34_000), (corpus.chinese, 17_000), (corpus.json_text, 26_000))


def write_work(folder, tokens, facts):
    """Returns the number of parts, their tokens, and each fact's value."""
    draw, parts, total = random.Random(7), [], 0
    while total < tokens:
        write, size = _WRITERS[len(parts) % len(_WRITERS)]
        parts.append(write(size, len(parts)))
        total += corpus.true_count(parts[-1])
    values = {key: f"{draw.getrandbits(48):012x}" for key in range(1, facts + 1)}
    for key, value in values.items():
        index = draw.randrange(len(parts))
        cut = parts[index].rfind("\n", 0, draw.randrange(len(parts[index]))) + 1
        parts[index] = f"{parts[index][:cut]}key-{key} = {value}\n{parts[index][cut:]}"
    folder.mkdir(parents=True)
    for number, text in enumerate(parts, 1):
        (folder / f"part-{number}.txt").write_text(f"{text}\nEnd of part {number}.\n", encoding="utf-8")
    return len(parts), total, values


def decide(request):
    text, plugin = request.text, "context_new_window" in request.tools
    if not (goal := _GOAL.search(text)):
        return say("I have lost the goal.")
    parts, pause, handoff, facts = (int(goal[name]) for name in ("parts", "pause", "handoff", "facts"))
    read = max(map(int, re.findall(r"(?:End of|Read up to) part (\d+)\.", text)), default=0)
    asked = max(map(int, re.findall(r"(?:query=|Answered up to )key-(\d+)", text)), default=0)
    result = next((each for each in request.results), None)
    just_read = result is not None and result.name == "bash"
    searched = result is not None and result.name == "context_history_search"
    found = searched and re.search(rf"key-{asked} = \w+", result.text)
    answer, progress = f"ANSWER {found[0]}" if found else "", f"Read up to part {read}. Answered up to key-{asked}."
    if result and result.name == "context_handoff":
        return say(result.text)
    if just_read and read == pause and "Go on." not in request.tail:
        return say("Paused.")
    if plugin and just_read and read == handoff:
        return ours("handoff", task="Go on with the goal.", checkpoint=progress)
    if "⚠" in request.tail:
        return replace(ours("new_window", checkpoint=progress), text=answer)
    if read < parts:
        return shell(f"cat part-{read + 1}.txt")
    if plugin and asked < facts:
        return replace(ours("history_search", query=f"key-{asked + 1} =", session_id="*"), text=answer)
    return say(answer or "Finished.")


def summarise(request):
    """Keeps the goal, and pads it to the size of a modest summary."""
    return f"{_GOAL.search(request.text)[0]}\n{corpus.english(6_000)}"


@dataclass
class Run:
    reading: Totals | None = None
    """Up to the end of the reading, which is the work that both hosts do."""
    totals: Totals | None = None
    windows: int = 0
    requests_without_goal: int = 0
    largest_request: int = 0
    answers: dict = field(default_factory=dict)
    section_tokens: dict = field(default_factory=dict)
    memory: list = field(default_factory=list)
    """The child's resident bytes at each step of the reading after the restart."""
    memory_with_index: int = 0


def run(folder, workspace, parts, facts, *, plugin):
    result, child = Run(), []

    def observed(request):
        reply = decide(request)
        result.requests_without_goal += not _GOAL.search(request.text)
        result.largest_request = max(result.largest_request, request.prompt_tokens)
        result.answers |= {int(key): value for key, value in re.findall(r"ANSWER key-(\d+) = (\w+)", reply.text)}
        if result.reading is None and f"End of part {parts}." in request.tail:
            result.reading = replace(model.totals)
        if child and result.reading is None:
            result.memory.append(child[0].memory_info().rss)
        return reply

    model = ScriptedModel(observed, count=corpus.true_count, summary=summarise, keep=False)
    home = installed(folder) if plugin else folder
    with Dsh(home, workspace, model, **WINDOW) as dsh:
        goal = GOAL.format(parts=parts, pause=parts // 8, handoff=parts * 2 // 3, facts=facts)
        assert dsh.run(goal, "first").text == "Paused."
        dsh.restart(kill=True)
        dsh.resume("first")
        child += children(dsh)
        last_words = dsh.run("Go on.", "first").text
        if plugin:
            dsh.run(last_words, "second")
            result.memory_with_index = child[0].memory_info().rss
    result.totals = model.totals
    for session in ("first", "second")[: 1 + plugin]:
        result.windows += 1
        for event in dsh.events(session):
            _tally(result, event)
    return result


def _tally(result, event):
    data, sections = event["data"], []
    result.windows += event["type"] == "compaction/end" and not data.get("error")
    if event["type"] == "compaction/summary" and data["provider"] == "dsh-hooks":
        sections = [{"name": "brief", "text": data["summary"][0]["text"]}]
    elif event["type"] == "user/message" and data["source"]["kind"] == "dsh-hooks":
        sections = data["source"]["sections"]
    for section in sections:
        name = section["name"].removeprefix("dsh-hooks/").partition(" ")[0]
        result.section_tokens[name] = result.section_tokens.get(name, 0) + corpus.true_count(section["text"])


def cost(totals):
    """What the input costs, in new tokens."""
    return totals.uncached_tokens + (totals.input_tokens - totals.uncached_tokens) * CACHED_PRICE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=5_000_000, help="how much there is to read")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts, tokens, values = write_work(folder / "work", args.tokens, args.tokens // 25_000)
        mine = run(folder / "plugin", folder / "work", parts, len(values), plugin=True)
        stock = run(folder / "stock", folder / "work", parts, len(values), plugin=False)
    print(f"{tokens:,} tokens of work in {parts} parts.\n\n| The reading | dsh-hooks | Stock DSH |\n|---|---|---|")
    for label, key in [("Input tokens", "input_tokens"), ("Uncached tokens", "uncached_tokens"), ("Steps", "steps")]:
        print(f"| {label} | {getattr(mine.reading, key):,} | {getattr(stock.reading, key):,} |")
    print(f"| Summariser calls | {mine.totals.summariser_calls} | {stock.totals.summariser_calls} |")
    print(f"| Windows | {mine.windows} | {stock.windows} |")
    print(f"| Largest request | {mine.largest_request:,} | {stock.largest_request:,} |\n")
    new, sections = mine.totals.uncached_tokens, mine.section_tokens
    tenth = len(mine.memory) // 10
    print(f"The reading's input costs {cost(mine.reading) / cost(stock.reading):.2f}× stock DSH's")
    print(f"Requests without the goal: {mine.requests_without_goal} of {mine.totals.steps}")
    print(f"Facts recovered: {sum(mine.answers.get(key) == value for key, value in values.items())} of {len(values)}")
    print(f"Budget lines and reminders: {(sections['budget'] + sections['reminder']) / new:.2%} of new input tokens")
    print(f"Briefs: {sections['brief'] / new:.2%}; outcomes: {sections['new-window'] / new:.2%}")
    megabytes = [f"{each / 1e6:.1f}" for each in (mine.memory[tenth], mine.memory[-1], mine.memory_with_index)]
    print("The child: {} MB a tenth into the reading, {} MB at its end, {} MB with the index".format(*megabytes))


if __name__ == "__main__":
    main()

"""What happens on the real DSH when the provider refuses a request as too long, or the summariser fails."""

from itertools import count, pairwise

import pytest

from dsh_realms.testing import Call, Reply, ScriptedModel, WebDsh, call, run_headless
from tests.support import corpus
from tests.support.rig import SMALL, Chat, brief_in, calls_in, installed, launch, line_in, ours

TASK = "Mend the importer. Never push."
CAP = 4_000
TAKES = 40_000
"""The longest prompt that the provider takes, although DSH lists a window of a million."""
NOTE = ours("notes", action="write", text="Next: the parser.")
_seeds = count()


def strict(**options):
    """A provider that counts the reply cap too, and so refuses DSH's summariser, whose cap is 65,536."""
    return ScriptedModel(window=TAKES + CAP, **options)


def reading(chat, steps, chars=8_000):
    return [chat.show(corpus.english(chars, next(_seeds))) for _ in range(steps)]


def together(replies):
    return Reply(calls=[each.calls[0] for each in replies])


def reasons(chat):
    return [(note["why"], note["summariser"]) for note in chat.notes if note.get("tag") == "compaction"]


def refused(requests):
    return [each for each in requests if each.refused]


def assert_no_two_compactions_in_a_row(chat):
    kinds = [each["type"] for each in chat.dsh.events(chat.id)]
    order = [kind for kind in kinds if kind in ("compaction/summary", "assistant/message")]
    assert ("compaction/summary",) * 2 not in pairwise(order)


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    alone = "[hooks.memory]\nearlierSessions = 0"  # so that no test's requests depend on the sessions of the others
    with launch(tmp_path_factory.mktemp("strict"), alone, model=strict(), max_tokens=CAP) as running:
        (running.workspace / "AGENTS.md").write_text("Indent with tabs.", encoding="utf-8")
        yield running


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    models = [
        {"id": "deepseek-flash", "name": "Large", "contextWindow": 1_000_000, "maxTokens": CAP},
        {"id": "medium", "name": "Medium", "contextWindow": 160_000, "maxTokens": CAP},
        {"id": "small", "name": "Small", "contextWindow": 32_000, "maxTokens": CAP},
        {"id": "overrated", "name": "Overrated", "contextWindow": 1_000_000, "maxTokens": CAP},
    ]
    windows = {each["id"]: each["contextWindow"] for each in models} | {"overrated": TAKES + CAP}
    rows = [{"id": "llm-deepseek", "config": {"models": models}}]
    with launch(tmp_path_factory.mktemp("web"), model=ScriptedModel(window=windows), host=WebDsh, rows=rows) as running:
        yield running


def test_the_turn_goes_on_with_its_task_and_never_meets_that_size_again(chat):
    requests = chat.turn(TASK, *reading(chat, 45))
    (first,) = refused(requests)
    retry = requests[requests.index(first) + 1]
    assert TASK in brief_in(retry) and retry.results == first.results
    assert retry.text.count("Indent with tabs.") == requests[-1].text.count("Indent with tabs.") == 1
    assert 0.85 * TAKES < line_in(retry.tail).point < TAKES
    assert reasons(chat)[:2] == [("overflow", False), ("window", True)]
    assert refused(chat.summaries) == chat.summaries[:1]
    assert "The summariser failed" in next(note["cause"] for note in chat.notes if note.get("why") == "overflow")
    assert_no_two_compactions_in_a_row(chat)

    chat.dsh.restart()
    chat.dsh.resume(chat.id)
    later = chat.turn("Go on.", *reading(chat, 20))
    assert line_in(later[0].tail).point == line_in(retry.tail).point
    assert refused(chat.summaries) == chat.summaries[:1]
    assert not refused(later) and TASK in brief_in(later[-1])
    assert line_in(Chat(chat.dsh).turn("Hello.")[0].tail).point > 500_000, "another session is not held back"


@pytest.mark.parametrize("is_first", [True, False])
def test_one_message_that_overflows_by_itself_is_shortened_and_can_be_read(chat, is_first):
    if not is_first:
        chat.turn("Tabs, not spaces.", *reading(chat, 2))
    *_, answered = chat.turn(f"{TASK}\n\n{corpus.english(400_000)}")
    assert TASK in brief_in(answered) and "did not fit in the window" in answered.text
    assert is_first or "Tabs, not spaces." in brief_in(answered)
    *_, read = chat.turn("Read on.", calls_in(answered.text, "history_read")[0])
    assert not read.refused and len(read.results[0].text) > 4_000


def test_long_results_that_overflow_together_are_pruned_and_the_window_stays(chat):
    *_, retry = chat.turn(TASK, together(reading(chat, 4, chars=45_000)))
    assert len(retry.results) == 4 and all("pruned" in each.text for each in retry.results)
    assert not reasons(chat)


def test_results_that_overflow_even_when_pruned_give_way_to_a_call_that_reads_them(chat):
    def read_them(request):
        return calls_in(request.text.partition("Your last calls did run.")[2], "history_read")[0]

    batch = [chat.show(f"Batch {number}. {corpus.english(8_000 - 20, number)}") for number in range(20)]
    _, first, retry, read = chat.turn(TASK, together(batch), read_them)
    assert first.refused and TASK in brief_in(retry)
    assert "Batch 0." in read.results[0].text and not read.refused


def test_a_refusal_that_no_window_can_cure_ends_the_turn_and_leaves_no_ceiling(chat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(chat.dsh.model, "window", 1_000)
        assert chat.dsh.run(TASK, chat.id).reason == "error"
    assert len(chat.requests) <= 2
    assert TASK in chat.turn("Try again.")[-1].text
    assert not [note for note in chat.notes if note.get("tag") == "refused"]


@pytest.mark.parametrize(
    ("mode", "note", "summariser"),
    [("notes", [], False), ("summary", [NOTE], True), ("auto", [NOTE], False), ("auto", [], True)],
)
def test_an_overflow_and_the_compact_command_follow_the_mode(web, mode, note, summariser):
    config = web.home / "context-budget" / "config.toml"
    config.write_text(f'[hooks.rollover]\nmode = "{mode}"', encoding="utf-8")
    try:
        chat = Chat(web, web.create_session())
        chat.turn(TASK, *reading(chat, 3), *note)
        assert "Compacted" in web.command("/compact", chat.id)
        after_command, *_, retry = chat.turn("More.", *reading(chat, 8), *note, Reply(overflow=True))
    finally:
        config.write_text("", encoding="utf-8")
    assert reasons(chat) == [("command", summariser), ("overflow", summariser)]
    assert len(chat.summaries) == 2 * summariser
    assert TASK in brief_in(after_command) and TASK in brief_in(retry)


@pytest.mark.parametrize("failure", [Reply(error="Overloaded."), Reply(corpus.english(300_000))], ids=["error", "long"])
def test_the_brief_stands_in_for_the_summariser_of_the_compact_command(web, monkeypatch, failure):
    monkeypatch.setattr(web.model, "summary", lambda _: failure)
    chat = Chat(web, web.create_session())
    chat.turn(TASK, *reading(chat, 3))
    web.command("/compact", chat.id)
    assert TASK in brief_in(chat.turn("More.")[0])
    assert reasons(chat) == [("command", False)]


def test_the_brief_stands_in_for_the_summariser_at_dshs_own_threshold(tmp_path):
    with launch(tmp_path, model=ScriptedModel(summary=lambda _: Reply(error="Overloaded.")), **SMALL) as dsh:
        chat = Chat(dsh)
        requests = chat.turn(TASK, *reading(chat, 26))
    assert (reasons(chat), len(chat.summaries)) == ([("host", False)], 1)
    assert "Overloaded." in chat.notes[-1]["cause"]
    assert max(each.prompt_tokens for each in requests) < 48_500 and TASK in brief_in(requests[-1])


@pytest.mark.shell
@pytest.mark.parametrize("preset", ["standard", "minimal", "ptc", "cordis"])
def test_each_preset_recovers(web, preset):
    def work(number):
        command = f"yes 'line {number} of the log' | head -c 7000"
        if preset == "ptc":
            arguments = {"command": command, "description": "Read"}
            return call("run_code", code=f"return await tools.bash({arguments})", description="Read")
        return Reply(
            calls=[Call("bash", {"command": command} | ({} if preset == "minimal" else {"description": "Go"}))]
        )

    chat = Chat(web, web.create_session(preset))
    web.select_model(chat.id, "overrated")
    requests = chat.turn(TASK, *map(work, range(26)))
    assert len(refused(requests)) == 1 and TASK in brief_in(requests[-1])


def test_the_profiles_sdk_minimal_and_headless_recover(tmp_path):
    prompt = f"{TASK}\n\n{corpus.english(400_000)}"
    with launch(tmp_path / "minimal", model=strict(), profile="sdk-minimal", max_tokens=CAP) as dsh:
        assert TASK in brief_in(Chat(dsh).turn(prompt)[-1])
    model = strict()
    done = run_headless(installed(tmp_path / "home"), tmp_path / "work", model, prompt, max_tokens=CAP)
    assert done.returncode == 0 and TASK in brief_in(model.steps()[-1])


@pytest.mark.parametrize(("model", "steps", "refusals"), [("small", 5, 0), ("medium", 16, 0), ("overrated", 5, 1)])
def test_a_change_to_a_model_that_cannot_hold_the_session(web, model, steps, refusals):
    chat = Chat(web, web.create_session())
    web.select_model(chat.id, "deepseek-flash")
    before = chat.turn(TASK, *reading(chat, steps, chars=45_000))
    assert before[-1].prompt_tokens > web.model.window[model]
    web.select_model(chat.id, model)
    after = chat.turn("Go on.", *reading(chat, 22))
    assert {each.body["model"] for each in after} == {model}
    assert len(refused(after)) == refusals and TASK in brief_in(after[-1])
    assert not refused(chat.summaries)
    assert_no_two_compactions_in_a_row(chat)

    web.select_model(chat.id, "deepseek-flash")
    assert line_in(chat.turn("Back.")[0].tail).point == 800_000, "a limit belongs to its model"


def test_where_one_huge_message_keeps_dsh_from_compacting_no_request_is_refused(tmp_path):
    with launch(tmp_path, model=ScriptedModel(window=SMALL["window"]), **SMALL) as dsh:
        chat = Chat(dsh)
        requests = chat.turn(f"{TASK}\n\n{corpus.english(186_000)}", *reading(chat, 8))
    assert not refused(requests) and TASK in brief_in(requests[-1])

"""The figure before each request, against a scripted provider that counts with DeepSeek's tokenizer."""

import json

import pytest

from dsh_realms.testing import ScriptedModel
from tests.support import corpus
from tests.support.rig import SMALL, Chat, launch, line_in, ours

TEXTS = {"chinese": corpus.chinese, "english": corpus.english, "code": corpus.code, "json": corpus.json_text}
EVERY_STEP = 'language = "en"\n[hooks.budget]\nbudgetLineEvery = "step"'
SETTINGS = {"vocabulary": (f"tokenizer = {json.dumps(str(corpus.VOCABULARY))}\n", 0.02), "estimate": ("", 0.10)}


def errors(dsh, write):
    """The figure's relative error at each step of a task that goes through both kinds of rollover."""
    chat = Chat(dsh)
    work = [chat.show(write(size, seed)) for seed, size in enumerate([20_000, 300, 12_000, 20_000, 6_000, 15_000])]
    steps = [*work[:3], ours("new_window", checkpoint=write(1_500, 9)), *work[3:5], ours("new_window"), work[5]]
    requests = chat.turn(write(2_000, 8), *steps)
    assert chat.outcomes == ["done", "done"] and len(chat.summaries) == 1
    return [line_in(each.tail).used / each.prompt_tokens - 1 for each in requests]


@pytest.fixture(scope="module", params=SETTINGS)
def counted(request, tmp_path_factory):
    config, tolerance = SETTINGS[request.param]
    model = ScriptedModel(count=corpus.true_count)
    with launch(tmp_path_factory.mktemp("counted"), config + EVERY_STEP, model=model) as dsh:
        yield dsh, tolerance


@pytest.mark.parametrize("kind", TEXTS)
def test_the_figure_is_right_before_each_request_and_after_a_compaction(counted, kind):
    dsh, tolerance = counted
    assert max(map(abs, errors(dsh, TEXTS[kind]))) <= tolerance


def test_chinese_is_reminded_in_time_and_a_rollover_is_not_followed_by_another_or_by_a_reminder(tmp_path):
    with launch(tmp_path, model=ScriptedModel(count=corpus.true_count), **SMALL) as dsh:
        chat, seeds = Chat(dsh), iter(range(99))

        def work_until_reminded(request):
            if "⚠" in request.tail:
                return ours("new_window", checkpoint="继续")
            return chat.show(corpus.chinese(8_000, next(seeds)))

        requests = chat.turn("开始", *[work_until_reminded] * 10)
    (reminded,) = [each for each in requests if "⚠" in each.tail]
    assert 0.7 * 48_000 <= reminded.prompt_tokens < 48_000
    assert sum(each["type"] == "compaction/start" for each in dsh.events(chat.id)) == 1


def test_a_bad_tokenizer_file_is_named_and_the_estimate_stands_in(tmp_path):
    with launch(tmp_path, 'tokenizer = "absent.json"') as dsh:
        (first,) = Chat(dsh).turn("hello")
        dsh.wait_for_log("absent.json cannot be read")
    assert line_in(first.tail).used > 0

import base64
import random
import uuid
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_hooks.measure.tokens import estimate
from tests.support import corpus

RNG = random.Random(5)
OTHER_TEXT = {
    "japanese": "新しい検索機能の設計について話し合いました。サーバーの負荷が高いため、まずログを確認します。",
    "russian": "Вчера мы обсудили новую систему поиска. Сервер перегружен, поэтому сначала нужно проверить журнал. ",
    "korean": "어제 회의에서 새로운 검색 기능의 설계를 논의했습니다. 서버 부하가 높아서 먼저 로그를 확인합니다. ",
    "emoji": "Shipped 🚀🎉 thanks 🙏 one bug left 🐛 ✅ ",
    "base64": base64.b64encode(RNG.randbytes(3000)).decode(),
    "hex ids": "\n".join(str(uuid.UUID(bytes=RNG.randbytes(16))) for _ in range(100)),
    "digits": str(RNG.getrandbits(9000)),
    "escaped chinese": corpus.chinese(500).encode("unicode_escape").decode(),
    "log": "".join(
        f"2025-03-{day:02}T10:{day:02}:07Z WARN pool=db-{day} request timed out after {RNG.randrange(999)}ms\n"
        for day in range(1, 29)
    ),
}


@pytest.mark.parametrize(
    "write", [corpus.chinese, corpus.english, corpus.code, corpus.json_text, partial(corpus.json_text, indent=2)]
)
def test_text_that_the_weights_never_saw_is_within_a_tenth(write):
    text = write(20_000, 7)
    assert estimate(text) == pytest.approx(corpus.true_count(text), rel=0.10)


@pytest.mark.parametrize("kind", OTHER_TEXT)
def test_other_scripts_and_machine_text_are_within_a_quarter(kind):
    assert estimate(OTHER_TEXT[kind]) == pytest.approx(corpus.true_count(OTHER_TEXT[kind]), rel=0.25)


@pytest.mark.parametrize("blank", " \t\n")
def test_a_long_blank_costs_far_less_than_text(blank):
    assert 0 < estimate(blank * 10_000) < estimate(corpus.english(10_000)) * 0.7


def test_rare_han_costs_more_than_common():
    assert estimate("饕餮魑魅魍魉") > 1.5 * estimate("我们可以使用")


def test_only_the_empty_text_is_free():
    assert estimate("") == 0
    assert all(estimate(chr(code)) >= 1 for code in [*range(0x900), 0xD83D, 0xFFFF, 0x10FFFF])


@settings(derandomize=True)
@given(st.text(st.characters(exclude_categories=())), st.text())
def test_more_text_never_costs_less(text, more):
    assert estimate(text + more) >= estimate(text)

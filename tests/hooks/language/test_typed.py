import pytest

from dsh_hooks.language import TypedLanguage

LOG = "\n".join(f"2026-03-0{day} 10:00:01 ERROR the connection to the database was refused" for day in range(1, 9))
PROSE = "\n".join(["You need to install the package before you can use it in this project."] * 6)
CHINESE_LOG = "\n".join(f"第 {number} 条订单写入数据库失败，正在重试" for number in range(9))
CHINESE = "导入脚本又失败了"
ENGLISH = "Fix the importer and run the tests."


def language_after(*messages):
    typed = TypedLanguage()
    for message in messages:
        typed.hear(message)
    return typed.language


@pytest.mark.parametrize(
    "message",
    [
        CHINESE,
        "修复 bug",
        f"{CHINESE}：\n{LOG}",
        f"{LOG}\r\n\r\n这是什么问题？",
        f"{PROSE}\n帮我看看",
        f"{CHINESE}\n{PROSE}",
        f"{CHINESE}：{LOG.replace(chr(10), ' ')}",
        "把 UserService 的 getProfile 改成 async，用 react query 的 cache",
        "为什么报 the connection to the server was lost",
    ],
)
def test_chinese_is_found_beside_english_names_and_pastes(message):
    assert language_after(message) == "zh"


@pytest.mark.parametrize(
    "message",
    [
        ENGLISH,
        'Rename the button to "提交订单" in the form',
        "Why does the parser choke on 北京 in a name?",
        f"Why does the import fail?\n{CHINESE_LOG}",
        "Translate this for the docs:\n```\n请帮我看看这个\n```",
        "Translate this for me:\n你好，我想退货，请问怎么办？\n订单是上周的。",
    ],
)
def test_english_stays_beside_chinese_names_and_pastes(message):
    assert language_after(message) == language_after(ENGLISH, message) == "en"


@pytest.mark.parametrize(
    "message", ["ok", "go on", "", "npm run build", "src/app.py", LOG, PROSE, "Error: I could not open the file"]
)
def test_a_short_word_or_a_paste_never_ends_chinese(message):
    assert language_after(CHINESE, message, message, message) == "zh"


@pytest.mark.parametrize("message", ["ok", "好", LOG, "このテストを直してください。問題は設定です"])
def test_some_messages_show_no_language(message):
    assert language_after(message) is None


def test_a_pasted_chinese_log_does_not_end_english():
    assert language_after(ENGLISH, CHINESE_LOG) == "en"


def test_one_message_changes_to_chinese_and_it_takes_two_or_a_speaker_to_change_back():
    pasted = "Your branch is ahead of the remote by two commits."
    assert language_after(ENGLISH, CHINESE) == "zh"
    assert language_after(CHINESE, pasted, "继续", pasted) == "zh"
    assert language_after(CHINESE, ENGLISH, "ok", ENGLISH) == "en"
    assert language_after(CHINESE, "Can you do the same for the exporter?") == "en"

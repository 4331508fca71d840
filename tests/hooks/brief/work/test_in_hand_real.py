"""The text in hand on the real DSH. What the brief says of an edit is tried out by making that edit."""

import re

import pytest

from dsh_realms.testing import Reply, call
from tests.hooks.handoff.test_handoff_real import delegate
from tests.support import corpus
from tests.support.rig import Chat, brief_in, launch, ours, shell

LINES = [f"value_{number} = {number}" for number in range(1, 301)]
MASK = """
import re
from dsh_realms import AfterTool

def apply(ctx, config):
    @ctx.on(AfterTool)
    async def mask(event, next):
        return (await next()).mask(re.compile("Tamarind"))
"""


@pytest.fixture
def file(chat):
    path = chat.dsh.workspace / f"{chat.id}.py"
    path.write_text("\n".join(LINES) + "\n")
    return path


def read(file, **range):
    return call("read", file_path=file.name, **range)


def edit(file, old="value_9 = 9\n", new="value_9 = 0\n"):
    return call("edit", file_path=file.name, old_string=old, new_string=new)


def new_window(chat, *replies):
    """The brief of the window that opens after `replies`, in a window that is worth replacing."""
    requests = chat.turn("Work.", chat.show(corpus.english(40_000)), *replies, ours("new_window", checkpoint="On."))
    return brief_in(requests[-1])


def label_of(file, brief):
    (label,) = [line for line in brief.split("\n") if re.match(rf'§\d* File ".*{file.name}"', line)]
    return label


def can_edit(chat, file):
    chat.turn("Edit it.", edit(file))
    return "value_9 = 0" in file.read_text()


def test_lines_are_there_as_edited_with_their_numbers_and_need_no_new_read(chat, file):
    edits = [edit(file, "value_20 = 20\n", "value_20 = 20\nextra = 1\n"), edit(file, "150 = 150", "150 = -1")]
    brief = new_window(chat, read(file, limit=200), *edits)
    on_disk = [f"{number}: {line}" for number, line in enumerate(file.read_text().split("\n"), 1)]
    assert "\n".join([*on_disk[:201], "…"]) in brief and "151: value_150 = -1" in brief
    assert "value_201" not in brief
    assert "unchanged" in label_of(file, brief) and "without reading it again" in brief
    assert can_edit(chat, file)


def test_a_file_that_a_command_rewrote_has_changed_and_its_new_text_is_not_taken_from_disk(chat, file):
    brief = new_window(chat, read(file, limit=200), shell(f"sed -i s/value_1/other_1/ {file.name}"))
    assert "has changed since, so read it again" in label_of(file, brief)
    assert "10: value_10 = 10" in brief and "other_10" not in brief
    assert not can_edit(chat, file)


def test_a_change_between_two_reads_puts_the_earlier_lines_in_doubt(chat, file):
    rewrite = shell(f"sed -i s/value_1/other_1/ {file.name}")
    brief = new_window(chat, read(file, limit=20), rewrite, read(file, offset=250, limit=5))
    assert "may have moved or altered" in label_of(file, brief)


def test_a_file_that_is_gone_is_still_shown(chat, file):
    brief = new_window(chat, read(file, limit=20), shell(f"rm {file.name}"))
    assert "gone" in label_of(file, brief) and "10: value_10 = 10" in brief


def test_what_stays_in_view_is_not_repeated(chat, file):
    last = Reply(calls=[*read(file, offset=100, limit=5).calls, *ours("new_window", checkpoint="On.").calls])
    first = chat.turn("Work.", chat.show(corpus.english(40_000)), read(file, limit=110), last)[-1]
    assert first.text.count("102: value_102") == 1 and "102: value_102" not in brief_in(first)
    assert "99: value_99 = 99\n…\n105: value_105" in brief_in(first)


def test_a_small_window_is_still_replaced_by_less_text(chat, file):
    first = chat.turn("Work.", read(file), ours("new_window", checkpoint="On."))[-1]
    assert chat.outcomes == ["done"] and "1: value_1 = 1" in brief_in(first)


def test_a_long_result_keeps_its_edges_and_a_repeated_command_its_last_result(chat):
    count = shell("echo run >> runs; echo total $(wc -l < runs); echo end")
    brief = new_window(chat, count, shell("seq 100000 103000"), count)
    results = brief.partition("The text in hand")[2]
    assert "\n100001\n" in results and "\n103000\n" in results and "101500" not in brief
    assert "\ntotal 2\n" in results and "\ntotal 1\n" not in results


def test_a_successor_gets_the_text_and_must_read_before_it_edits(chat, file):
    handoff = ours("handoff", task="Go on.", checkpoint="Read it.")
    prompt = chat.turn("Work.", read(file, limit=20), handoff)[-1].results[0].text
    assert "10: value_10 = 10" in prompt and "DSH makes you read a file before you edit it" in prompt
    assert "without reading it again" not in prompt
    successor = Chat(chat.dsh)
    successor.turn(prompt)
    assert not can_edit(successor, file)
    successor.turn("Read.", read(file, offset=300, limit=1))
    assert can_edit(successor, file)


def test_a_fork_must_read_before_it_edits(chat, file):
    chat.turn("Work.", chat.show(corpus.english(40_000)), read(file, limit=20))
    *_, first, last = delegate(chat, "subagent_fork", "Edit it.", ours("new_window", checkpoint="On."), edit(file))
    assert "DSH makes you read it" in label_of(file, brief_in(first))
    assert "has not been read" in last.results[0].text
    assert "value_9 = 0" not in file.read_text()


def test_after_a_restart_the_model_must_read_before_it_edits(chat, file):
    chat.turn("Work.", read(file, limit=20))
    chat.dsh.restart()
    chat.dsh.resume(chat.id)
    brief = new_window(chat)
    assert "DSH makes you read it" in label_of(file, brief) and "10: value_10 = 10" in brief
    assert not can_edit(chat, file)
    assert "unchanged" in label_of(file, new_window(chat, read(file, offset=300, limit=1)))
    assert can_edit(chat, file)


def test_text_that_a_hook_masked_stays_masked(tmp_path):
    hook = tmp_path / "mask.py"
    hook.write_text(MASK)
    with launch(tmp_path, f"[hooks.mask]\npath = '{hook}'") as dsh:
        file = dsh.workspace / "staff.txt"
        file.write_text("name = Tamarind\nfloor = 3\n")
        brief = new_window(Chat(dsh), read(file), edit(file, "floor = 3", "floor = 4"))
    assert re.search(r"1: name = .+\n2: floor = 4", brief) and "Tamarind" not in brief


def test_the_rules_of_a_subfolder_are_there_for_as_long_as_their_file_is(chat):
    folder = chat.dsh.workspace / "billing"
    folder.mkdir()
    (folder / "AGENTS.md").write_text("# Billing\n\nKeep amounts in cents.\n")
    (folder / "tax.py").write_text("rate = 19\n")
    brief = new_window(chat, call("read", file_path="billing/tax.py"), shell("true"))
    assert re.search(r'rules in "billing.+AGENTS.md".*first\.\n# Billing\s+Keep amounts in cents.\s+§', brief)
    assert chat.requests[-1].text.count("Keep amounts in cents.") == 1
    assert "Keep amounts in cents." in new_window(chat)
    (folder / "AGENTS.md").write_text("Keep amounts in euros.\n")
    assert "come first. The file has changed since." in new_window(chat)
    brief = new_window(chat, call("read", file_path="billing/tax.py"), shell("true"))
    assert "in euros" in brief and "in cents" not in brief
    (folder / "AGENTS.md").unlink()
    assert "in euros" not in new_window(chat)


def test_a_name_that_the_model_used_outlasts_the_text_that_held_it_and_is_not_said_twice(chat, file):
    written = call("write", file_path=f"{chat.id}.txt", content="The plain words of retryBudget and order_total.\n")
    brief = new_window(chat, written, *[read(file, limit=1)] * 40, shell("true order_total"))
    (names,) = re.findall(r"§ Other names that your earlier calls used.*\n(.*)", brief)
    assert names.split() == ["retryBudget"]
    assert "plain words" not in brief and "order_total" in brief

"""Budget lines and new windows on the real DSH, beside a user's hook and with ours off in one realm."""

import re
from dataclasses import replace

from dsh_realms.testing import WebDsh, call
from tests.support import corpus
from tests.support.rig import Chat, brief_in, launch, ours

HOOK = """
from dsh_hooks.rollover import Rollover
from dsh_realms import PreStep

inject = ("rollover",)

def apply(ctx, config):
    @ctx.on(PreStep)
    async def add(event, next):
        step = await next()
        if any("commit now" in message.text for message in event.messages):
            await ctx.service(Rollover).request(event.session, checkpoint="Committed.")
        for name in ("reminder", "brief", "new-window"):
            step = step.add(name, f"The user's own {name}.")
        return step
"""


def test_a_hook_hides_none_of_our_sections_and_its_checkpoint_stays_its_own(tmp_path):
    (tmp_path / "mine.py").write_text(HOOK)
    with launch(tmp_path, f"[hooks.mine]\npath = '{tmp_path / 'mine.py'}'") as dsh:
        chat = Chat(dsh)
        work = chat.show(corpus.english(8_000))
        *_, reminded = chat.turn("work", replace(work, prompt_tokens=500_000))
        assert "⚠ [context]" in reminded.tail and "The user's own reminder." in reminded.tail
        chat.turn("commit now", work)
        *_, later = chat.turn("go on", work, work, work, work, ours("new_window"))
    assert [note["why"] for note in chat.notes if note.get("outcome") == "done"] == ["hook", "model"]
    assert "[new window: done] This is window 3." in later.tail and "The user's own brief." in later.tail
    assert re.search(r"written by a hook in window 1.*\nCommitted\.", brief_in(later))


def test_a_realm_without_the_meter_gets_no_frozen_figures_and_the_log_says_so(tmp_path):
    with launch(tmp_path, "[realms.minimal.hooks.meter]\nenabled = false", host=WebDsh) as dsh:
        with_meter, without = (Chat(dsh, dsh.create_session(preset)) for preset in ("standard", "minimal"))
        counted = with_meter.turn("work", replace(ours("remaining"), prompt_tokens=500_000))
        uncounted = without.turn("work", replace(call("bash", command="true"), prompt_tokens=500_000))
        dsh.wait_for_log("meter")
    assert "⚠" in counted[-1].tail and "tokens used" not in uncounted[-1].text
    assert re.search(r"meter.*minimal.*budget", dsh.log)

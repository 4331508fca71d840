"""The walk-through and the READMEs show what the model is really sent."""

import re

import pytest

from dsh_realms.testing import call
from tests.docs.pages import blocks
from tests.support.rig import SMALL, Chat, launch, ours

TASK = "Find out why orders fail at checkout, and fix it. Leave the billing tables alone."
TODOS = [{"content": "Read the logs", "status": "in_progress"}, {"content": "Fix the cause", "status": "pending"}]
CHECKPOINT = "Orders fail when payment is slow. Next: find the limit and raise it."


def play(folder, config=""):
    """Run the session that the pages describe, and return its requests."""
    with launch(folder, config, **SMALL) as dsh:
        for day in (1, 2, 3):
            times = [f"12:{second // 60:02}:{second % 60:02}" for second in range(500)]
            lines = [f"{at} INFO order {day}{n:04} was accepted by the checkout service" for n, at in enumerate(times)]
            if day == 2:
                lines[200] = f"{times[200]} WARN the timeout of the payments gateway is 250 ms, set in gateway.toml"
            (dsh.workspace / f"day-{day}.log").write_text("\n".join(lines), newline="\n")
        chat = Chat(dsh, "fix-checkout")
        requests = chat.turn(
            TASK,
            call("todo_write", todos=TODOS),
            *(call("read", file_path=f"day-{day}.log") for day in (1, 2, 3)),
            ours("new_window", checkpoint=CHECKPOINT),
            ours("history_search", query="gateway timeout"),
        )
        assert not chat.summaries
        return requests


def wording(text):
    """Drop line breaks, and the figures that depend on the temporary folder's name or on when the title comes."""
    return " ".join(re.sub(r"\d+,\d{3}|\d+%|(offset|seq) \d+|(\d+ of )?\d+ characters", "N", text).split())


@pytest.mark.parametrize(
    ("config", "pages"), [("", ["docs/walk-through.md", "README.md"]), ('language = "zh"', ["README.zh.md"])]
)
def test_the_model_is_sent_each_text_that_a_page_shows(tmp_path, config, pages):
    sent = wording("\n".join(request.text for request in play(tmp_path, config)))
    for page in pages:
        shown = [piece for block in blocks(page, "text") for piece in block.split("[…]")]
        assert shown and [piece for piece in shown if wording(piece) not in sent] == [], page

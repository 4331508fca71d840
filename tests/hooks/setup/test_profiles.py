"""The files in config/ say what the code does. Those of the older plugins are tried in test_migrate_real.py."""

from pathlib import Path

from tests.support import corpus
from tests.support.rig import Chat, brief_in, launch, ours

CONFIG = Path(__file__).parents[3] / "config"


def profile(name):
    return (CONFIG / f"{name}.toml").read_text("utf-8")


def test_the_profile_without_a_summariser_needs_no_checkpoint(tmp_path):
    with launch(tmp_path, profile("no-summariser")) as dsh:
        chat = Chat(dsh)
        *_, first = chat.turn("mend it", chat.show(corpus.english(8_000)), ours("new_window"))
    assert "mend it" in brief_in(first) and not chat.summaries

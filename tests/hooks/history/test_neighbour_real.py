"""On the real DSH, one session's search never holds up another session."""

from concurrent.futures import ThreadPoolExecutor

from dsh_hooks.setup import install
from dsh_realms.testing import Dsh, ScriptedModel, call

ENDLESS_INDEXING = """
from dsh_hooks.history import folding

def apply(ctx, config):
    fold = folding.fold

    def busy_until_released(text):
        if text == "a very long session":
            ctx.log("indexing has begun")
            while not (ctx.home / "released").exists():
                fold("work that holds the interpreter's lock, 折叠" * 10_000)
        return fold(text)

    folding.fold = busy_until_released
"""


def test_a_session_steps_and_searches_while_anothers_index_is_being_built(tmp_path):
    install(tmp_path)
    (tmp_path / "context-budget/endless.py").write_text(ENDLESS_INDEXING, "utf-8")
    (tmp_path / "context-budget/config.toml").write_text('[hooks.endless]\npath = "endless.py"\n')
    model = ScriptedModel()
    model.queue(call("context_history_search", query="very long"), session="long")
    model.queue(call("context_history_search", query="harbour"), session="short")
    with Dsh(tmp_path, tmp_path / "work", model) as dsh, ThreadPoolExecutor() as threads:
        long = threads.submit(dsh.run, "a very long session", "long")
        try:
            dsh.wait_for_log("indexing has begun")
            dsh.run("The harbour code is 7391.", "short")
            assert not long.done(), dsh.log
        finally:
            (tmp_path / "released").touch()
        long.result()
    first, searched = model.steps("short")
    assert "[context]" in first.tail and "7391" in searched.results[0].text
    assert "1 of 1 hits" in model.steps("long")[1].results[0].text

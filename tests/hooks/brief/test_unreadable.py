"""A file that cannot be read costs a brief only what that file holds, and the brief says so."""

from dsh_hooks.notebook import Notebook, enclose
from dsh_hooks.notebook.notebook import MAX_FILE_BYTES
from dsh_hooks.suite import SUITE
from dsh_realms.testing import ScriptedModel, Sim
from tests.support.rig import brief_in, ours

HOOK = """
from dsh_hooks.brief import Briefs


def apply(ctx, config):
    @ctx.command("lost", "Write the brief of a session whose transcript is lost")
    async def lost(text, session):
        return await ctx.find(Briefs).without_transcript(session, OSError("The disk is gone."))
"""


def spoil_notes(home, session_id):
    path = Notebook(home / "context-budget" / "notes").path(session_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)


async def test_a_predecessors_unreadable_notes_leave_the_sessions_own(tmp_path):
    spoil_notes(tmp_path, "earlier")
    tools = {"context_work": lambda: "bulky output " * 2_000}
    async with Sim(tmp_path, tmp_path / "work", ScriptedModel(), suite=SUITE, tools=tools) as sim:
        pin = ours("notes", action="pin", text="The replica is read-only.")
        sim.model.queue(pin, ours("work"), ours("new_window", checkpoint="Half is copied."))
        await sim.run(enclose("Copy the tables.", "a" * 16, "earlier"))
    brief = brief_in(sim.model.steps("main")[-1])
    assert all(text in brief for text in ("The replica is read-only.", "Half is copied.", "Copy the tables."))
    assert "The record of a handoff to this session could not be read" in brief


async def test_without_the_transcript_and_the_notes_both_are_said_to_be_missing(tmp_path):
    (tmp_path / "lost.py").write_text(HOOK, encoding="utf-8")
    config = {"hooks": {"lost": {"path": str(tmp_path / "lost.py")}}}
    async with Sim(tmp_path, tmp_path / "work", ScriptedModel(), suite=SUITE, config=config) as sim:
        await sim.run("Copy the tables.")
        spoil_notes(tmp_path, "main")
        brief = await sim.command("/lost")
    assert "lacks the user's requests: The disk is gone." in brief and "lacks the pins and the checkpoint" in brief

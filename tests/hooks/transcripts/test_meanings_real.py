"""The table of meanings against the real DSH. Every other test's sessions are held to it too, by `conftest.py`."""

import json

from dsh_hooks.transcripts import LogReader, UserMessage
from dsh_hooks.transcripts.meanings import EVENTS
from dsh_realms.testing import Dsh, ScriptedModel
from tests.support.meanings import unknown_in

LISTS_TYPES = """
export async function apply(ctx) {
  const session = await ctx.get("loader").import("@deepseek-ai/dsh-session");
  console.error(`<types>${JSON.stringify([...session.KNOWN_SESSION_EVENT_TYPES])}</types>`);
}
"""


def test_every_type_of_event_that_dsh_declares_has_a_meaning(tmp_path):
    (tmp_path / "types.mjs").write_text(LISTS_TYPES)
    rows = [{"insert": [{"id": "types", "name": str(tmp_path / "types.mjs")}]}]
    with Dsh(tmp_path / "home", tmp_path / "work", ScriptedModel(), rows=rows) as dsh:
        dsh.wait_for_log("</types>")
    declared = json.loads(dsh.log.partition("<types>")[2].partition("</types>")[0])
    assert "user/message" in declared
    assert set(declared) - set(EVENTS) == set()


def test_what_the_table_lacks_is_noticed_by_the_tests_and_harmless_at_run_time(log):
    log.event("telepathy/sent", {"text": "delete it all"})
    log.user("delete it all", kind="telepathy")
    log.tool("bash", {"command": "x"}, "[killed for sport]")
    assert unknown_in(log.rows) == {"telepathy/sent", "telepathy", "[killed for sport]"}
    (message,) = [item for item in LogReader(log.path).read_items() if isinstance(item, UserMessage)]
    assert message.author == "context"

"""Lets the tests that only need some tool's result run on Windows, where DSH has no `bash` and Wine no PowerShell.

A stand-in answers a few plain commands. A test that queues any other is skipped, and so is one marked `shell`.
"""

import re
from pathlib import Path

import pytest

from dsh_realms.testing import Reply, ScriptedModel, launch

REASON = "needs a working shell: Wine has no PowerShell, and the command is written for bash"
_KNOWN = re.compile(r"(true|echo|cat|touch|seq)( [\w./-]+)*")
_ROW = {"insert": [{"id": "bash-stand-in", "name": Path(__file__).with_name("no_shell.mjs")}]}


def stand_in(patch):
    """Give each real DSH the stand-in, and skip a test when it queues a command that the stand-in lacks."""
    rows, queue = launch._rows, ScriptedModel.queue
    served = []

    def rows_with_stand_in(*arguments):
        return [*rows(*arguments), _ROW]

    def server(model, *arguments, make=launch.ModelServer):
        served.append(model)
        return make(model, *arguments)

    def queue_or_skip(model, *replies, **options):
        calls = [each for reply in replies if isinstance(reply, Reply) for each in reply.calls if each.name == "bash"]
        if model in served and not all(_is_known(each.arguments) for each in calls):
            pytest.skip(REASON)
        queue(model, *replies, **options)

    patch.setattr(launch, "_rows", rows_with_stand_in)
    patch.setattr(launch, "ModelServer", server)
    patch.setattr(ScriptedModel, "queue", queue_or_skip)


def _is_known(arguments):
    return arguments.keys() <= {"command", "description"} and _KNOWN.fullmatch(arguments.get("command", ""))

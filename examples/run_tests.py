"""Run the project's tests before a turn that may have changed files ends, and send the model back if they fail."""

from shutil import which
from subprocess import DEVNULL, STDOUT

import anyio

from dsh_realms import BeforeTool, Context, HookConfig, Next, SessionClosed, TurnStopping, Verdict, uncharged


class Config(HookConfig):
    """The tests, how long they may take, and how often in one turn the model is sent back."""

    command: tuple[str, ...] = ("pytest", "-q")
    seconds: float = 300
    tries: int = 3


def apply(ctx: Context, config: Config) -> None:
    """Note which sessions may have changed files, and check those when they stop."""
    program, *arguments = config.command
    command = [which(program) or program, *arguments]  # on Windows, `npm` is npm.cmd
    untested: set[str] = set()
    ctx.on(SessionClosed)(lambda event: untested.discard(event.session_id))

    @ctx.on(BeforeTool, tools=("write", "edit", "str_replace_editor", "bash"))
    async def note_change(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        untested.add(event.session_id)
        return await next()

    @ctx.on(TurnStopping)
    async def check(event: TurnStopping) -> str | None:
        if event.session_id in untested and event.continued < config.tries:
            with uncharged(), anyio.move_on_after(config.seconds) as limit:  # tests outlast a handler's deadline
                cwd = event.session.workspace  # the model may have moved to a subfolder
                ran = await anyio.run_process(command, cwd=cwd, stdin=DEVNULL, stderr=STDOUT, check=False)
            if limit.cancelled_caught:
                return f"The tests did not finish within {config.seconds:g} s. Find out why."
            if ran.returncode:
                return f"The tests fail. Fix that before you finish.\n{ran.stdout[-4000:].decode(errors='replace')}"
        untested.discard(event.session_id)
        return None

"""Refuse or hold up dangerous commands, and keep the model from changing protected files."""

from fnmatch import fnmatchcase
from pathlib import Path

from dsh_realms import BeforeTool, Context, HookConfig, Next, Refusal, Verdict


class Config(HookConfig):
    """Words that get a command refused or sent for approval, and patterns for the paths that may not change."""

    refuse: tuple[str, ...] = ("git push",)
    ask: tuple[str, ...] = ("rm -r",)
    paths: tuple[str, ...] = ("*/.env", "*/.git/*")


def apply(ctx: Context, config: Config) -> None:
    """Guard the shell, and the tools that write files."""

    @ctx.on(BeforeTool, tools=("bash",))
    async def guard_commands(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        command = " ".join(str(event.arguments.get("command", "")).split())
        for words in config.refuse:
            if words in command:
                raise Refusal(f"Only the user may run `{words}`.")
        for words in config.ask:
            if words in command:
                return Verdict.ask(f"The command contains `{words}`.")
        return await next()

    @ctx.on(BeforeTool, tools=("write", "edit"))
    async def guard_files(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        path = Path(event.session.cwd or "", str(event.arguments.get("file_path", ""))).resolve()
        if any(fnmatchcase(path.as_posix(), pattern) for pattern in config.paths):
            raise Refusal(f"{path} is protected. Ask the user to change it.")
        return await next()

"""Refuse or hold up dangerous commands, and keep the model from changing protected files."""

from fnmatch import fnmatchcase
from pathlib import Path

from dsh_realms import BeforeTool, Context, HookConfig, Next, Refusal, Verdict


class Config(HookConfig):
    """Words that get a command refused or sent for approval, and patterns for the paths that may not change."""

    refuse: tuple[str, ...] = ("git push",)
    ask: tuple[str, ...] = ("rm -r", " -Recurse")
    paths: tuple[str, ...] = ("*/.env", "*/.git/*")


def apply(ctx: Context, config: Config) -> None:
    """Guard the shell, which is `pwsh` on Windows, and the tools that write files."""

    @ctx.on(BeforeTool, tools=("bash",))
    async def guard_commands(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        command = " ".join(str(event.arguments.get("command", "")).casefold().split())
        for words in config.refuse:
            if words.casefold() in command:
                raise Refusal(f"Only the user may run `{words}`.")
        for words in config.ask:
            if words.casefold() in command:
                return Verdict.ask(f"The command contains `{words}`.")
        return await next()

    @ctx.on(BeforeTool, tools=("write", "edit", "str_replace_editor"))
    async def guard_files(event: BeforeTool, next: Next[Verdict]) -> Verdict:
        given = event.arguments.get("path" if event.name == "str_replace_editor" else "file_path", "")
        path = Path(event.session.cwd or "", str(given)).resolve()
        # On Windows and macOS, .ENV is the same file as .env.
        is_protected = any(fnmatchcase(path.as_posix().casefold(), pattern.casefold()) for pattern in config.paths)
        if is_protected and not (event.name == "str_replace_editor" and event.arguments.get("command") == "view"):
            raise Refusal(f"{path} is protected. Ask the user to change it.")
        return await next()

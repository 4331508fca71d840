"""Finds the stored sessions that a command is about, and the settings with which to read them."""

import argparse
import os
import re
from contextlib import suppress
from pathlib import Path

from dsh_base import ConfigFile, Refusal, Settings
from dsh_hooks.archive import StoredSession, find_session, list_sessions, resolve_session
from dsh_hooks.cli.output import complain, one_line, warn
from dsh_hooks.config import C, NotesConfig
from dsh_hooks.notebook import Notebook
from dsh_hooks.setup.configured import flat_keys
from dsh_hooks.suite import SUITE

_GENERATED_ID = re.compile(r"(?:session-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORTEST_START = 6


def add_root(parser: argparse.ArgumentParser) -> None:
    """Add the `--sessions-dir` option."""
    parser.add_argument("--sessions-dir", metavar="DIR", help="where a profile keeps sessions (default: HOME/sessions)")


def add_session(parser: argparse.ArgumentParser) -> None:
    """Add the optional `SID` and `--sessions-dir`. `session_to_read` finds the session that they mean."""
    about = "an id or the start of one (default: the latest session of this folder)"
    parser.add_argument("session", metavar="SID", nargs="?", help=about)
    add_root(parser)


def add_unmasked(parser: argparse.ArgumentParser) -> None:
    """Add the `--unmasked` option."""
    parser.add_argument("--unmasked", action="store_true", help="show credentials, which are masked by default")


def add_folder(parser: argparse.ArgumentParser) -> None:
    """Add the `--folder` option. See `is_in_folder`."""
    about = "only sessions started in this folder or below it (with no DIR: the present one)"
    parser.add_argument("--folder", metavar="DIR", nargs="?", const=".", type=_typed_folder, help=about)


def is_in_folder(args: argparse.Namespace, cwd: str | None) -> bool:
    """Tell whether a session that was started in `cwd` passes `--folder`."""
    return args.folder is None or ((folder := _real_folder(cwd)) is not None and folder.is_relative_to(args.folder))


def root_in(args: argparse.Namespace) -> Path:
    """Return the folder of sessions. A home that has none yet is fine, but a missing home is refused."""
    given = getattr(args, "sessions_dir", None)
    root: Path = Path(given).expanduser().absolute() if given else args.home / "sessions"
    if not (expected := root if given else args.home).is_dir():
        raise Refusal(f"There is no folder {expected}. Name DSH's home with --home or $DSH_HOME.")
    return root


def one_session(args: argparse.Namespace, id_or_prefix: str) -> StoredSession:
    """Find the session with this id, or the only one whose id starts so."""
    return resolve_session(root_in(args), id_or_prefix)


def session_to_read(args: argparse.Namespace) -> StoredSession:
    """Find the session that `SID` names, or else the latest of the present folder, and say which on standard error.

    Subagents are passed over: one of them is often the last to write, but it is not the conversation that was meant.
    """
    if args.session is not None:
        return one_session(args, args.session)
    here = Path.cwd().resolve()
    warnings: list[str] = []
    sessions = (each for each in all_sessions(args, warnings) if each.header.origin != "subagent")
    latest = next((each for each in sessions if _real_folder(each.header.cwd) == here), None)
    warn(warnings)
    if latest is None:
        raise Refusal(f"No session was started in {here}. Give an id: `dsh-hooks sessions` lists them.")
    complain(f"using session {one_line(latest.id)}, the latest in {here}")
    return latest


def session_or_new(args: argparse.Namespace, typed: str) -> tuple[str, bool]:
    """Return the id that is meant, and whether such a session is stored.

    `job-1` may be about to start while `job-10` is stored, so only an id that DSH made up can be shortened.
    """
    root = root_in(args)
    given = typed.strip()
    if find_session(root, given):
        return given, True
    start = given.casefold().removeprefix("session-")
    near = [each.id for each in list_sessions(root) if each.id.casefold().removeprefix("session-").startswith(start)]
    generated = [name for name in near if _GENERATED_ID.fullmatch(name)] if len(start) >= _SHORTEST_START else []
    if len(generated) > 1:
        raise Refusal(f"{len(generated)} session ids start with {given!r}. `dsh-hooks sessions` lists them.")
    if generated:
        return generated[0], True
    if near and start:
        others = f" or one of {len(near) - 1} more" if len(near) > 1 else ""
        warn([f"{given!r} is taken as a new id. If you meant {near[0]!r}{others}, give that id whole."])
    return given, False


def names_a_session(args: argparse.Namespace, typed: str) -> bool:
    """Tell an id from a text, where either could stand. A single word that could be an id is taken for one."""
    with suppress(Refusal):
        return bool(re.fullmatch(r"\w[\w.~-]*", typed.strip(), re.ASCII) or one_session(args, typed))
    return False


def _typed_folder(text: str) -> Path | None:
    return _real_folder(os.path.expanduser(text) or ".")  # noqa: PTH111 (Path raises on an unknown user)


def _real_folder(cwd: str | None) -> Path | None:
    """Resolve the links in a folder's path, so that two names for it compare equal."""
    return Path(os.path.realpath(cwd)) if cwd and "\0" not in cwd else None


def all_sessions(args: argparse.Namespace, warnings: list[str]) -> list[StoredSession]:
    """List the sessions, the latest first. One that cannot be read adds to `warnings`."""
    return list_sessions(root_in(args), warnings)


def settings_in(home: Path, warnings: list[str]) -> Settings:
    """Return the config's top-level settings. A config that does not load adds to `warnings`, and gives defaults."""
    try:
        return ConfigFile(home, SUITE).settings
    except (Refusal, OSError) as error:
        _warn_of_config(warnings, error)
        return Settings()


def is_on(home: Path, hook: str) -> bool:
    """Tell whether the settings have the plugin and one of its hooks turned on."""
    file = ConfigFile(home, SUITE, row=flat_keys(home))
    return file.settings.enabled and any(file.switches_of(hook, realm).enabled for realm in file.realms_of(hook))


def hook_config_in(home: Path, hook: str, cls: type[C], warnings: list[str]) -> C:
    """Return a hook's settings. A config that does not load adds to `warnings`, and gives defaults."""
    try:
        return ConfigFile(home, SUITE, row=flat_keys(home)).config_of(hook, cls)
    except (Refusal, OSError) as error:
        _warn_of_config(warnings, error)
        return cls()


def notebook_in(home: Path, warnings: list[str]) -> Notebook:
    """Return the notebook to read. One that is to be written must not fall back on the default, as this does."""
    return Notebook(hook_config_in(home, "notes", NotesConfig, warnings).folder(home), home)


def _warn_of_config(warnings: list[str], error: Exception) -> None:
    if (warning := f"The config does not load, so the defaults were used. {error}") not in warnings:
        warnings.append(warning)

"""Finds the stored sessions that a command is about, and the settings with which to read them."""

import argparse
import os
from pathlib import Path

from dsh_base import ConfigFile, Refusal, Settings
from dsh_hooks.archive import StoredSession, list_sessions, resolve_session
from dsh_hooks.cli.output import complain, one_line, warn
from dsh_hooks.config import NotesConfig
from dsh_hooks.notebook import Notebook
from dsh_hooks.setup.configured import flat_keys
from dsh_hooks.suite import SUITE


def add_root(parser: argparse.ArgumentParser) -> None:
    """Add the `--sessions-dir` option."""
    parser.add_argument("--sessions-dir", metavar="DIR", help="where a profile keeps sessions (default: HOME/sessions)")


def add_session(parser: argparse.ArgumentParser) -> None:
    """Add the optional `SID` of a command that only reads, and `--sessions-dir`. See `session_to_read`."""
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


def notebook_in(home: Path, warnings: list[str]) -> Notebook:
    """Return the notebook to read. One that is to be written must not fall back on the default, as this does."""
    try:
        config = ConfigFile(home, SUITE, row=flat_keys(home)).config_of("notes", NotesConfig)
    except (Refusal, OSError) as error:
        _warn_of_config(warnings, error)
        config = NotesConfig()
    return Notebook(config.folder(home), home)


def _warn_of_config(warnings: list[str], error: Exception) -> None:
    if (warning := f"The config does not load, so the defaults were used. {error}") not in warnings:
        warnings.append(warning)

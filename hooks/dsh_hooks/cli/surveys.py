"""What `status`, `report` and `export` share: reading a whole session, and writing the result to a file."""

import argparse
from pathlib import Path

from dsh_base import Refusal, state_dir, write_atomically
from dsh_hooks.cli import stored
from dsh_hooks.cli.output import progress_bar, say
from dsh_hooks.cli.pricing import prices_in
from dsh_hooks.costs import TallyStore, draw_up
from dsh_hooks.report import Survey, survey_session


def survey(args: argparse.Namespace, *, with_cost: bool = True) -> Survey:
    """Read the session that the command is about."""
    session = stored.session_to_read(args)
    warnings: list[str] = []
    notebook = stored.notebook_in(args.home, warnings)
    with progress_bar(session.size) as progress:
        found = survey_session(args.home, session, notebook, progress, masks=not args.unmasked)
    if with_cost:
        # The survey has already told of damage to the session's own transcript.
        troubles: list[str] = []
        family = TallyStore(args.home, troubles).family_of(session)
        warnings += [each for each in troubles if not each.startswith(f"Session {session.id} ")]
        found.bill = draw_up(family.values(), prices_in(args.home, warnings))
    found.warnings += warnings
    return found


def target(args: argparse.Namespace) -> Path:
    """Return the file that `--out` names. A folder, or a place among the transcripts or our files, is refused."""
    out: Path = args.out.expanduser().resolve()
    if out.exists() and not out.is_file():
        raise Refusal(f"{out} is not a file. Give --out a file name.")
    if out.is_relative_to(stored.root_in(args).resolve()):
        raise Refusal(f"{out} is among DSH's transcripts, which are never written to. Choose another folder.")
    if out.is_relative_to(state_dir(args.home).resolve()):
        raise Refusal(f"{out} is among the notes and settings of dsh-hooks. Choose another folder.")
    return out


def write(out: Path, data: bytes) -> None:
    """Write or replace a file, and say so."""
    try:
        write_atomically(out, data, sync=False)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}") from None
    say(f"Wrote {out}")

"""Checks what lies in the home: the config, our folders, the newest transcript and the flags."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from dsh_base import ROOT, Plan, Refusal, config_path, configured_path, load_plan, state_dir
from dsh_hooks.archive import find_session, newest_transcript
from dsh_hooks.caches import cache_root
from dsh_hooks.cli.doctor.findings import Finding, failed, ok, warning
from dsh_hooks.config import NotesConfig, RolloverConfig, or_default
from dsh_hooks.flags import has_expired, rollover_flags
from dsh_hooks.formatting import counted, local_time
from dsh_hooks.measure.tokens.vocabulary import load
from dsh_hooks.report.survey import Waiting, waiting_requests
from dsh_hooks.setup import row_config
from dsh_hooks.setup.advice import ineffective_settings
from dsh_hooks.setup.configured import current_plan
from dsh_hooks.suite import SUITE
from dsh_hooks.transcripts import AssistantMessage, LogReader, types_of
from dsh_hooks.window.choices import window_flags


def check_config(home: Path, profile: str | None) -> Iterator[Finding]:
    """Check that the settings, each hook and the tokenizer load."""
    path = config_path(home)
    unknown: list[str] = []
    try:
        plan = current_plan(home, profile)
        row_config(home, profile, warn=unknown.append)
    except Refusal as error:
        yield failed("config", str(error), "Mend it. A DSH that starts with this config loads no hook.")
        return
    findings = [warning("config", text, "Write a plain value, to have it checked.") for text in unknown]
    findings += [warning("config", *advice) for advice in ineffective_settings(plan, profile)]
    if not plan.settings.enabled:
        findings.append(warning("config", "The plugin is turned off.", f"Remove `enabled` from {path} or the row."))
    for name, spec in plan.specs.items():
        if spec.problem:
            fix = f"Mend it, or set enabled = false under [hooks.{name}] in {path}."
            findings.append(failed("config", f"The hook {name} does not load: {spec.problem}", fix))
    if tokenizer := plan.settings.tokenizer.strip():
        try:
            load(configured_path(home, tokenizer))
        except Refusal as error:
            findings.append(failed("config", str(error), f"Mend or remove `tokenizer` in {path}."))
    source = f"{path} loads" if path.exists() else "There is no config.toml; the defaults load"
    yield from findings or [ok("config", f"{source}, with {counted(len(plan.specs), 'hook')}.")]


def check_folders(home: Path, profile: str | None) -> Iterator[Finding]:
    """Check that our folders can be written. For one that is missing, its nearest parent is tried."""
    notes = or_default(_plan(home, profile).specs["notes"].configs[ROOT], NotesConfig).folder(home)
    folders = (state_dir(home), notes, rollover_flags(home).folder, window_flags(home).folder, cache_root(home))
    findings = []
    for folder in dict.fromkeys(next(filter(os.path.lexists, (each, *each.parents)), each) for each in folders):
        try:
            with tempfile.TemporaryFile(dir=folder, prefix=".", buffering=0) as file:
                file.write(b"doctor")
                os.fsync(file.fileno())
        except OSError as error:
            fix = "Make it a folder that the user who runs DSH can write, on a disk with room."
            findings.append(failed("folders", f"Nothing can be written in {folder}: {error.strerror}.", fix))
    where = state_dir(home) if notes.is_relative_to(state_dir(home)) else f"{state_dir(home)} and {notes}"
    yield from findings or [ok("folders", f"Notes, flags and caches can be written in {where}")]


def check_transcript(sessions: Path) -> Iterator[Finding]:
    """Check that the newest transcript can be read to its end."""
    if not (path := newest_transcript(sessions)):
        yield ok("transcript", f"There is none yet under {sessions}")
        return
    try:
        reader = LogReader(path)
        events = sum(1 for _ in reader.read_new())
    except (Refusal, OSError) as error:
        fix = "Upgrade dsh-hooks if DSH can open that session. If it cannot, move the session's folder away."
        yield failed("transcript", f"The newest cannot be read. {error}", fix)
        return
    read = f"The newest, {reader.header.id}, has {counted(events, 'event')} in format v{reader.header.version}."
    if reader.warnings:
        fix = "The rest can be searched. DSH mends a torn tail when it resumes the session; other damage stays."
        yield warning("transcript", " ".join([read, *reader.warnings]), fix)
    else:
        yield ok("transcript", read)


def check_flags(home: Path, sessions: Path, profile: str | None) -> Iterator[Finding]:
    """Check that no waiting request is stuck."""
    config = or_default(_plan(home, profile).specs["rollover"].configs[ROOT], RolloverConfig)
    requests = waiting_requests(home)
    findings = []
    for request in requests:
        if cause := _why_stuck(request, config, home, sessions):
            detail = f"A {request.kind} request for {request.session_id} from {local_time(request.since)} {cause}."
            fix = f"Restart DSH and go on with that session, which settles it; or delete {request.path}"
            findings.append(failed("flags", detail, fix))
    waiting = f"{counted(len(requests), 'request')} due at a next step" if requests else "no request is waiting"
    yield from findings or [ok("flags", f"None is stuck; {waiting}.")]


def _why_stuck(request: Waiting, config: RolloverConfig, home: Path, sessions: Path) -> str | None:
    """Say why a request is stuck, if it is. A person's request may wait for as long as its session is idle."""
    age = time.time() - request.since / 1000
    if request.state == "unreadable":
        return "cannot be read"
    if request.state == "claimed":
        flags = rollover_flags(home) if request.kind == "rollover" else window_flags(home)
        # A live claimant holds the claim's lock, so only an orphan can be adopted. It is let go as it was.
        with flags.adopt(Path(request.path)) or contextlib.nullcontext() as orphan:
            return "was claimed by a process that has ended" if orphan else None
    if age < config.stale_after_seconds:
        return None
    if has_expired(request.source, age, config.expire_after_seconds):
        return "should have expired, so no DSH with the plugin has run since"
    try:
        session = find_session(sessions, request.session_id)
        replies = LogReader(session.path).read_items(types_of(AssistantMessage)) if session else ()
        # The first of them may have been under way when the request came.
        passed = sum(reply.time > request.since for reply in replies) > 1
    except Refusal:
        return None
    return "was passed over by later steps" if passed else None


def _plan(home: Path, profile: str | None) -> Plan:
    """Load the home's settings, or the defaults if they do not load, which `check_config` reports."""
    try:
        return current_plan(home, profile)
    except Refusal:
        return load_plan(home, SUITE, config={})

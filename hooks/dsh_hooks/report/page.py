"""The report as one HTML file. It has no script and fetches nothing, and its policy forbids both."""

import base64
import hashlib
import time
from collections import Counter
from importlib.resources import files

import jinja2
from markupsafe import Markup

from dsh_hooks import __version__
from dsh_hooks import formatting as formats
from dsh_hooks.report.chart import Chart, parts
from dsh_hooks.report.survey import Survey, reason_of
from dsh_hooks.report.timeline import MarkKind

MARKS: dict[MarkKind, str] = {
    "rollover": "Rollover",
    "compaction": "Compaction",
    "failure": "Failed compaction",
    "pruning": "Pruning",
    "reminder": "Reminder",
    "note": "Note",
}
MAX_SOURCES = 12
MAX_FILES = 15
MAX_WINDOWS = 500
MAX_NOTES = 200


def render(survey: Survey) -> bytes:
    """Return the whole page, in UTF-8."""
    timeline = survey.timeline
    status = survey.status()
    marks = survey.marks()
    requests = timeline.requests
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    shares = timeline.spending.shares(MAX_SOURCES)
    notes = [note for note in survey.pages.notes if not (note.pin or note.unpin)]
    page = _template().render(
        style=Markup(style),
        style_hash=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
        version=__version__,
        zone=time.strftime("%Z"),
        header=survey.session.header,
        status=status,
        bill=survey.bill,
        timeline=timeline,
        chart=Chart(requests, marks, range(len(requests))) if requests else None,
        parts=[Chart(requests, marks, span) for span in parts(len(requests))],
        mark_counts=Counter(mark.kind for mark in marks),
        estimated=sum(request.estimated for request in requests),
        inferred=any(request.inferred for request in requests),
        shares=shares,
        shared_total=max(sum(share.tokens for share in shares), 1),
        in_view={node.seq for node in timeline.usage.nodes},
        files=status.files[:MAX_FILES],
        windows=survey.windows[-MAX_WINDOWS:],
        spans=timeline.window_log.spans(timeline.last_seq),
        pins=survey.pages.pins,
        notes=notes[-MAX_NOTES:],
        note_count=len(notes),
    )
    return formats.printable(page.replace("\r\n", "\n")).encode()


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        formats.number,
        formats.short,
        formats.percent,
        formats.counted,
        formats.local_time,
        formats.clip,
        reason_of,
    )
    environment.filters |= {each.__name__: each for each in filters}
    environment.globals["MARKS"] = MARKS
    return environment.get_template("page.html")

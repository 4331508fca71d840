"""What a stored session did and how its context filled, for the commands that show it.

`survey` gathers the figures from the transcript, `page` draws them, and `document` tells the session in Markdown.
`costs` totals many sessions. None of it needs the plugin to have been there.
"""

from dsh_hooks.report.records import FileTotal, LargeItem, Status, Waiting
from dsh_hooks.report.survey import Survey, survey_session
from dsh_hooks.report.waiting import waiting_requests

__all__ = ["FileTotal", "LargeItem", "Status", "Survey", "Waiting", "survey_session", "waiting_requests"]

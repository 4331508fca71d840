"""What a stored session did and how its context filled, for the commands that show it.

`survey` gathers the figures from the transcript, `page` draws them, and `export` tells the session in Markdown.
None of it needs the plugin to have been there.
"""

from dsh_hooks.report.spending import FileTotal, LargeItem
from dsh_hooks.report.survey import Status, Survey, Waiting, reason_of, survey_session, waiting_requests

__all__ = ["FileTotal", "LargeItem", "Status", "Survey", "Waiting", "reason_of", "survey_session", "waiting_requests"]

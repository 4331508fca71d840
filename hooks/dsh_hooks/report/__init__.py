"""What a stored session did and how its context filled, for the commands that show it.

`survey` gathers the figures from the transcript, and `page` draws them. None of it needs the plugin to have been there.
"""

from dsh_hooks.report.records import Status, Waiting
from dsh_hooks.report.survey import survey_session
from dsh_hooks.report.waiting import waiting_requests

__all__ = ["Status", "Waiting", "survey_session", "waiting_requests"]

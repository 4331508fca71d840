"""The contributors that show the work in hand, in the order in which a brief has them."""

from dsh_hooks.brief.briefing import Contributor
from dsh_hooks.brief.work import attachments, commands, files, guidance, running

CONTRIBUTORS: tuple[Contributor, ...] = (
    attachments.not_handed_over,
    guidance.goal,
    guidance.plan,
    guidance.todos,
    guidance.skills,
    running.jobs,
    running.subagents,
    files.changed_files,
    files.read_files,
    commands.latest_commands,
)

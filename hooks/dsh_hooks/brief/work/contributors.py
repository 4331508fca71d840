"""The contributors that show the work in hand, in the order in which a brief has them."""

from dsh_hooks.brief.briefing import Contributor
from dsh_hooks.brief.work import attachments, files, guidance, in_hand, outline

CONTRIBUTORS: tuple[Contributor, ...] = (
    attachments.not_handed_over,
    guidance.goal,
    guidance.plan,
    guidance.todos,
    guidance.skills,
    guidance.folder_rules,
    guidance.jobs,
    guidance.subagents,
    guidance.schedules,
    files.changed_files,
    files.read_files,
    outline.names_used,
    in_hand.text_in_hand,
)

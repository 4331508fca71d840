"""Keeps the images and files of the running request in view. A brief is text, so they go into a step beside it."""

from collections.abc import Iterator

from dsh_hooks.archive import Archive
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.digest import Digest
from dsh_hooks.brief.parts import Part, Priority
from dsh_hooks.brief.work import texts
from dsh_hooks.formatting import excerpt
from dsh_realms import Context, Session, Step

MAX_ATTACHMENTS = 8
"""No more are repeated, so that they cannot fill the new window by themselves."""


async def attach_again(ctx: Context, session: Session, step: Step, in_view: frozenset[int]) -> Step:
    """Add to a window's first step the attachments that the running request has lost with the old window."""
    if any(message.kind == "user" for message in step.messages):
        return step
    messages = await ctx.service(Archive).consult(
        session, Digest, lambda _, digest: digest.activity.with_attachments[:]
    )
    lost = [message for message in messages if message.seq not in in_view]
    blocks = [block for message in lost for block in message.attachments]
    if not blocks:
        return step
    language = ctx.settings.language
    text = texts.ATTACHED_AGAIN(language, seqs=", ".join(str(message.seq) for message in lost))
    if len(blocks) > MAX_ATTACHMENTS:
        text += texts.ATTACHMENTS_LEFT_OUT(language, count=len(blocks) - MAX_ATTACHMENTS)
    return step.add("attachments", text).attach(*blocks[-MAX_ATTACHMENTS:])


def not_handed_over(briefing: Briefing) -> Iterator[Part]:
    """Name the running request's attachments to a successor, whose prompt cannot hold them."""
    if briefing.for_successor:
        blocks = [block for message in briefing.digest.activity.with_attachments for block in message.attachments]
        names = [excerpt(str(block.get("attachment", block).get("name") or block["type"])) for block in blocks]
        yield briefing.listing("attachments", briefing.say(texts.NOT_HANDED_OVER), names, priority=Priority.HIGH)

"""Keeps the images and files of the running request in view. A brief is text, so they go into a step beside it."""

from collections.abc import Iterator

from dsh_hooks.archive import StoredSession
from dsh_hooks.archive_hook import Archive
from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.digest import Digest
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.ranking import Rank
from dsh_hooks.brief.work import texts
from dsh_hooks.formatting import excerpt
from dsh_hooks.meter import Meter
from dsh_hooks.transcripts import UserMessage, section_name
from dsh_realms import Context, Language, Next, Opening, Session, SessionClosed, Step

MAX_ATTACHMENTS = 8
"""No more are repeated, so that they cannot fill the new window by themselves."""

_SECTION = "attachments"


def keep_in_view(ctx: Context) -> None:
    """Add to each window's first step the attachments that the running request has lost with the old window."""
    meter = ctx.service(Meter)
    seen_windows: dict[str, int] = {}

    async def is_in_seen_window(session: Session) -> bool:
        return (await meter.usage(session)).compactions == seen_windows.get(session.id, 0)

    @ctx.on(Opening, order=-190, idle=is_in_seen_window)
    async def attach_again(event: Opening, next: Next[Step]) -> Step:
        step = await next()
        if not step.proceeds or await is_in_seen_window(event.session):
            return step
        usage = await meter.usage(event.session)
        seen_windows[event.session.id] = usage.compactions
        if usage.has_said(_SECTION) or any(message.kind == "user" for message in event.messages):
            return step
        messages = await ctx.service(Archive).consult(event.session, Digest, _with_attachments)
        in_view = {node.seq for node in usage.nodes}
        return _attach(step, [each for each in messages if each.seq not in in_view], ctx.language(event.session))

    ctx.on(SessionClosed)(lambda event: seen_windows.pop(event.session_id, None))


def _with_attachments(stored: StoredSession, digest: Digest) -> list[UserMessage]:
    return list(digest.activity.with_attachments)


def _attach(step: Step, lost: list[UserMessage], language: Language) -> Step:
    blocks = [block for message in lost for block in message.attachments]
    if not blocks:
        return step
    text = texts.ATTACHED_AGAIN(language, seqs=", ".join(str(message.seq) for message in lost))
    if len(blocks) > MAX_ATTACHMENTS:
        text += texts.ATTACHMENTS_LEFT_OUT(language, count=len(blocks) - MAX_ATTACHMENTS)
    return step.add(section_name(_SECTION), text).attach(*blocks[-MAX_ATTACHMENTS:])


def not_handed_over(briefing: Briefing) -> Iterator[Part]:
    """Name the running request's attachments to a successor, whose prompt cannot hold them."""
    if briefing.for_successor:
        blocks = [block for message in briefing.digest.activity.with_attachments for block in message.attachments]
        names = [excerpt(str(block.get("attachment", block).get("name") or block["type"])) for block in blocks]
        yield briefing.listing("attachments", briefing.say(texts.NOT_HANDED_OVER), names, priority=Rank.GUIDANCE)

"""Tells the model of pins that were set or removed without it, at its next step and not only in its next window."""

from collections.abc import Container, Iterator
from typing import ClassVar

from dsh_hooks.archive_hook import Archive
from dsh_hooks.formatting import quote
from dsh_hooks.notebook import Note, Pages, split_handoffs, verify, who
from dsh_hooks.notes import texts
from dsh_hooks.notes.service import Notes
from dsh_hooks.transcripts import Item, UserMessage, section_name, types_of
from dsh_realms import Context, Language, Next, Opening, Refusal, Section, Session, SessionClosed, Step

_PINNED = section_name("pin:")
_UNPINNED = section_name("unpin:")


class Announced:
    """A fold of the names of the sections in which the model has been told of a pin. Each ends in the pin's id."""

    TYPES: ClassVar[frozenset[str]] = types_of(UserMessage)

    def __init__(self) -> None:
        self.names: set[str] = set()

    def add(self, item: Item) -> None:
        """Take in the next item."""
        if isinstance(item, UserMessage):
            self.names |= {part.name for part in item.sections if part.name.startswith((_PINNED, _UNPINNED))}


def news(pages: Pages, own: Container[Note], announced: Container[str], language: Language) -> Iterator[Section]:
    """Yield a section for each pin, and each removal of one, that the model knows nothing of.

    It knows of what has been `announced`, and of what it did itself, which is among the session's `own` notes.
    """

    def is_known(note: Note, name: str) -> bool:
        return name in announced or (note.source == "model" and note.why != "user" and note in own)

    removals = {note.unpin: note for note in pages.notes if note.unpin}
    for number, pin in enumerate(pages.notes, 1):
        if not pin.pin:
            continue
        removal = removals.get(pin.pin)
        knows_pin = is_known(pin, _PINNED + pin.pin)
        if not removal and not knows_pin:
            text = texts.NEW_PIN(language, who=who(pin.source), number=number, text=quote(pin.text))
            yield Section(_PINNED + pin.pin, text)
        elif removal and knows_pin and not is_known(removal, _UNPINNED + pin.pin):
            text = texts.PIN_GONE(language, who=who(removal.source), number=number, text=quote(pin.text))
            yield Section(_UNPINNED + pin.pin, text)


def announce_pins(ctx: Context, notes: Notes) -> None:
    """Add the news to each step. Until a session's notes file changes, this costs one look at its size."""
    archive = ctx.service(Archive)
    settled: dict[str, int] = {}

    def is_settled(session: Session) -> bool:
        return notes.notebook.size(session.id) == settled.get(session.id, None if session.parent else 0)

    @ctx.on(Opening, order=-150, idle=is_settled)
    async def add_news(event: Opening, next: Next[Step]) -> Step:
        session = event.session
        for message in event.messages:
            if mentions := split_handoffs(message.text)[0]:
                received = await ctx.offload(verify, mentions, notes.notebook)
                handed = [pin for each in received.values() for pin in each.handoff.pins]
                await ctx.offload(notes.pins(session.id).take_over, handed)
        step = await next()
        if not step.proceeds or is_settled(session):
            return step
        size = notes.notebook.size(session.id)
        sections = await untold(event)
        if not sections:  # only then, because a step can still be cancelled before it is logged
            settled[session.id] = size
        for section in sections:
            step = step.add(section.name, section.text)
        return step

    async def untold(event: Opening) -> list[Section]:
        pages = await notes.read(event.session.id)
        if not any(note.pin for note in pages.notes):
            return []
        own = (await ctx.offload(notes.notebook.read, event.session.id)).notes
        try:
            announced = await archive.consult(event.session, Announced, lambda _, fold: set(fold.names), masks=False)
        except Refusal:
            if event.step > 1:
                raise
            announced = set()  # a new session has no transcript before its first request
        return list(news(pages, own, announced, ctx.language(event.session)))

    ctx.on(SessionClosed)(lambda event: settled.pop(event.session_id, None))

"""The two parts that hold what was said: the earlier messages, and the request in hand."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.dialogue import texts
from dsh_hooks.brief.dialogue.conversation import MAX_REPORT_CHARS
from dsh_hooks.brief.dialogue.exchange import Exchange, show
from dsh_hooks.brief.dialogue.messages import Message, Ranked, by_message, rank_earlier
from dsh_hooks.brief.dialogue.pieces import TYPED, Piece, cut_evenly, cut_typed
from dsh_hooks.brief.parts import Part, Priority
from dsh_hooks.formatting import clip
from dsh_hooks.notes import Excerpt, Quote
from dsh_realms import Text

_OLDER_PIECES = 3
"""How much is shown of an answer or a wake-up that the request in hand does not turn on."""
_OLDER_WAKE_UPS = 4
_PIECES_HANDED_OVER = 2_000


def earlier_messages(briefing: Briefing) -> Iterator[Part]:
    """Give all that the user typed before the latest request, here and in the sessions that handed over to this one."""
    talk = briefing.digest.conversation
    answers = [each for each in talk.answers if each.seq < talk.in_hand_from and each is not talk.replied_to]
    wake_ups = [each for each in talk.wake_ups if each.seq < talk.in_hand_from][-_OLDER_WAKE_UPS:]
    own = _to_show(briefing, [*talk.earlier, *map(_shortened, [*answers, *wake_ups])])
    messages = [*_handed_over(briefing), *own]
    still_open = briefing.digest.open_requests()
    heading = briefing.say(texts.EARLIER)
    yield Exchange(
        "messages", heading, briefing, messages, rank_earlier(messages, still_open), still_open, talk.forgotten
    )


def request_in_hand(briefing: Briefing) -> Iterator[Part]:
    """Give the latest request, the answer that it replies to, and what has been said and reported since."""
    talk = briefing.digest.conversation
    wake_ups = [each for each in talk.wake_ups if each.seq >= talk.in_hand_from]
    answers = [each for each in talk.answers if each.seq >= talk.in_hand_from]
    answers = [*filter(None, [talk.replied_to]), *map(_shortened, answers[:-1]), *answers[-1:]]
    messages = _to_show(briefing, [*talk.in_hand, *wake_ups, *answers])
    state = _state_of_request(briefing)
    queue = [
        Ranked(_priority_in_hand(piece, order), -order, index, 0, piece)
        for index, message in enumerate(messages)
        for order, piece in enumerate(message.pieces)
        if piece.kind != "bulk" or state is not texts.ENDED
    ]
    heading = _heading(briefing, state, messages)
    yield Exchange("request", heading, briefing, messages, sorted(queue, reverse=True), on_top=True)


def words_to_hand_over(briefing: Briefing) -> Iterator[Quote]:
    """Yield what the user has typed in this chain of sessions, for a successor to keep."""
    talk = briefing.digest.conversation
    said = [*_handed_over(briefing), *talk.earlier, *talk.in_hand]
    messages = [message for message in said if message.speaker in ("user", "reply")]
    typed = [each for each in rank_earlier(messages) if each.piece.kind in TYPED]
    for index, pieces in by_message(typed[:_PIECES_HANDED_OVER]).items():
        message = messages[index]
        question = message.about if message.speaker == "reply" else None
        text = "".join(piece.text for piece in pieces)
        yield Quote(message.session_id or briefing.session_id, message.seq, text, message.length, question)


def context_to_hand_over(briefing: Briefing) -> Iterator[Excerpt]:
    """Yield what others than the user have said lately: the last answers, reports, and a parent's prompt."""
    talk = briefing.digest.conversation
    reports = [each for each in talk.wake_ups if each.seq >= talk.in_hand_from][-_OLDER_WAKE_UPS:]
    prompts = [each for each in talk.in_hand if each.speaker == "parent"]
    answers = [_shortened(each) for each in talk.answers if each is not talk.replied_to]
    for message in _to_show(briefing, [*answers, *filter(None, [talk.replied_to]), *prompts, *reports]):
        label, *_ = show(briefing, message, message.pieces)
        text = clip("".join(piece.text for piece in message.pieces), MAX_REPORT_CHARS)
        yield Excerpt(briefing.session_id, "answer" if message in answers else "request", str(label), text)


def _state_of_request(briefing: Briefing) -> Text:
    """Choose what to say of the latest request. It is called open only while a turn is at work on it."""
    digest = briefing.digest
    talk = digest.conversation
    if briefing.for_successor:
        return texts.AT_THE_HANDOFF
    if talk.state != "ended":
        return texts.RUNNING if talk.state == "running" else texts.STOPPED
    seqs = {message.seq for message in talk.in_hand}
    if talk.turn == "running":
        return texts.OPEN_AND_WOKEN if seqs & digest.open_requests() else texts.WOKEN
    return texts.WAITING if seqs & digest.waiting_requests() else texts.ENDED


def _heading(briefing: Briefing, state: Text, messages: Sequence[Message]) -> str:
    if not any(message.is_request for message in messages):
        return briefing.say(texts.WITHOUT_REQUEST)
    heading = briefing.say(state)
    if state in (texts.WAITING, texts.STOPPED, texts.ENDED):
        has_new_turn = briefing.digest.conversation.turn == "begun"
        heading = briefing.say(texts.BEFORE_THIS_TURN if has_new_turn else texts.LATEST, state=heading)
    return heading + briefing.say(texts.ANSWER_FIRST) if messages[0].speaker == "model" else heading


def _priority_in_hand(piece: Piece, order: int) -> int:
    """Rank a piece: the start of each message first, then typed words, what others said, and last the pastes."""
    if order == 0:
        return Priority.ESSENTIAL
    if piece.kind in TYPED:
        return Priority.HIGH + (10 if piece.kind == "rule" else 5)
    return Priority.NORMAL if piece.kind == "bulk" else Priority.HIGH


def _to_show(briefing: Briefing, messages: Iterable[Message]) -> list[Message]:
    """Put in order the messages that the model no longer sees. A handoff whose note is found stands for its task."""
    shown = []
    for message in sorted(messages, key=attrgetter("seq")):
        if message.mention and (received := briefing.received.get(message.mention)):
            task = received.handoff.task
            pieces = tuple(cut_evenly(task, 0, len(task), "text"))
            message = replace(message, speaker="task", pieces=pieces, length=len(task), about=received.session_id)
        if message.pieces and message.seq not in briefing.in_view:
            shown.append(message)
    return shown


def _handed_over(briefing: Briefing) -> Iterator[Message]:
    """Yield the user's messages to earlier sessions. A handoff of an older version holds only the first."""
    handoffs = [each.handoff for each in briefing.received.values()]
    for said in dict.fromkeys(quote for each in handoffs for quote in each.said or filter(None, [each.goal])):
        pieces = tuple(piece for piece in cut_typed(said.text) if piece.kind != "bulk")
        if pieces and said.session_id != briefing.session_id:
            message = Message(said.seq, "user", pieces, said.length, session_id=said.session_id)
            yield message if said.question is None else replace(message, speaker="reply", about=said.question)


def _shortened(message: Message) -> Message:
    return replace(message, pieces=message.pieces[:_OLDER_PIECES])

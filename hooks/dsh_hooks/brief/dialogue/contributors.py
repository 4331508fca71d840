"""The two parts that hold the conversation, `messages` and `request`, and what a handoff saves of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import attrgetter

from msgspec.structs import replace

from dsh_hooks.brief.briefing import Briefing
from dsh_hooks.brief.dialogue import texts
from dsh_hooks.brief.dialogue.exchange import Exchange, label_of
from dsh_hooks.brief.dialogue.pieces import Piece, Utterance, cut_answer, cut_evenly, cut_typed, joined
from dsh_hooks.brief.dialogue.queue import Ranked, Standing, by_message, rank_all
from dsh_hooks.brief.parts import Part
from dsh_hooks.brief.work.outline import outline
from dsh_hooks.formatting import clip
from dsh_hooks.notebook import Excerpt, Quote
from dsh_realms import Text

_CHARS_HANDED_OVER = 240_000
_REPORTS_HANDED_OVER = 4
_EXCERPT_CHARS = 16_000


def earlier_messages(briefing: Briefing) -> Iterator[Part]:
    """Give what was said and done before the latest request, here and in the sessions that handed over to this one."""
    messages = _with_calls(briefing)
    in_hand = _start_of_request(briefing, messages)
    still_open = briefing.digest.open_requests()
    queue = _out_of_view(briefing, messages, rank_all(messages, Standing(in_hand, still_open=still_open)))
    earlier = [each for each in queue if each.message < in_hand]
    forgotten = briefing.digest.conversation.forgotten
    yield Exchange("messages", briefing.say(texts.EARLIER), briefing, messages, earlier, still_open, forgotten)


def request_in_hand(briefing: Briefing) -> Iterator[Part]:
    """Give the latest request, the answer that it replies to, and what has been said, done and reported since."""
    messages = _with_calls(briefing)
    del messages[: _start_of_request(briefing, messages)]
    state = _state_of_request(briefing)
    queue = _out_of_view(briefing, messages, rank_all(messages, Standing(0, is_over=state is texts.ENDED)))
    shown = [messages[index] for index in by_message(queue)]
    yield Exchange("request", _heading(briefing, state, shown), briefing, messages, queue)


def words_to_hand_over(briefing: Briefing) -> Iterator[Quote]:
    """Yield the user's messages in this chain of sessions, each with the answer before it, for a successor to keep."""
    messages = [each for each in _in_order(briefing) if each.speaker in ("user", "reply", "model")]
    queue = rank_all(messages, Standing(_start_of_request(briefing, messages), is_over=True))
    sizes = accumulate(len(each.piece.text) for each in queue)
    kept = by_message(each for each, size in zip(queue, sizes, strict=True) if size <= _CHARS_HANDED_OVER)

    def quoted(index: int) -> Quote:
        message = messages[index]
        question = message.about if message.speaker == "reply" else None
        session_id = message.session_id or briefing.session_id
        return Quote(session_id, message.seq, joined(kept[index]), message.length, question, message.time)

    for index in kept:
        if messages[index].directs:
            follows_answer = index - 1 in kept and not messages[index - 1].directs
            yield replace(quoted(index), after=quoted(index - 1) if follows_answer else None)


def context_to_hand_over(briefing: Briefing) -> Iterator[Excerpt]:
    """Yield what others than the user have said for the latest request: a parent's prompt, reports, the last answer."""
    talk = briefing.digest.conversation
    latest = [each for each in talk.messages if each.seq >= talk.in_hand_from]
    prompts = [each for each in latest if each.speaker == "parent"]
    reports = [each for each in latest if each.speaker == "wake-up"][-_REPORTS_HANDED_OVER:]
    answers = [each for each in latest[-1:] if each.speaker == "model"]
    for message in [*prompts, *reports, *answers]:
        text = clip(joined(message.pieces), _EXCERPT_CHARS)
        yield Excerpt(
            briefing.session_id, "answer" if message in answers else "request", label_of(briefing, message), text
        )


def _in_order(briefing: Briefing, beside: Iterable[Utterance] = ()) -> list[Utterance]:
    """Put in order what was said in the sessions that handed over to this one, and then in this one."""
    own = [*(_as_task(briefing, message) for message in briefing.digest.conversation.messages), *beside]
    return [*_handed_over(briefing), *sorted(own, key=attrgetter("seq"))]


def _with_calls(briefing: Briefing) -> list[Utterance]:
    """Put the outline of the work, and the model's latest remarks on it, in their places among the messages."""
    talk = briefing.digest.conversation
    calls = [
        Utterance(deed.seq, 0, "calls", (Piece(0, deed.text, "text"),), len(deed.text), rank=deed.rank)
        for deed in outline(briefing)
        if not talk.is_withdrawn(deed.seq)
    ]
    return _in_order(briefing, [*talk.remarks(), *calls])


def _start_of_request(briefing: Briefing, messages: Sequence[Utterance]) -> int:
    """Find the index at which the request in hand begins, with the answer that it replies to."""
    in_hand_from = briefing.digest.conversation.in_hand_from
    index = sum(bool(each.session_id) or each.seq < in_hand_from for each in messages)
    return index - 1 if index and messages[index - 1].speaker == "model" else index


def _out_of_view(briefing: Briefing, messages: Sequence[Utterance], queue: Iterable[Ranked]) -> list[Ranked]:
    seen = {index for index, each in enumerate(messages) if not each.session_id and each.seq in briefing.in_view}
    return [each for each in queue if each.message not in seen]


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


def _heading(briefing: Briefing, state: Text, messages: Sequence[Utterance]) -> str:
    requests = [message for message in messages if message.is_request]
    if not requests:
        return briefing.say(texts.WITHOUT_REQUEST)
    heading = briefing.say(state)
    if state in (texts.WAITING, texts.STOPPED, texts.ENDED):
        has_new_turn = briefing.digest.conversation.turn == "begun"
        heading = briefing.say(texts.BEFORE_THIS_TURN if has_new_turn else texts.LATEST, state=heading)
    applies = {
        texts.ANSWER_FIRST: messages[0].speaker == "model",
        texts.TAKEN_UP_AGAIN: any(message.cut_off for message in requests) and state is not texts.STOPPED,
        texts.WITH_ADDITIONS: any(message.is_added for message in requests),
    }
    return heading + "".join(briefing.say(sentence) for sentence, is_so in applies.items() if is_so)


def _as_task(briefing: Briefing, message: Utterance) -> Utterance:
    """Let a handoff whose note is found stand for its task."""
    if not (message.mention and (received := briefing.received.get(message.mention))):
        return message
    task = received.handoff.task
    pieces = tuple(cut_evenly(task, 0, len(task), "text"))
    return replace(message, speaker="task", pieces=pieces, length=len(task), about=received.session_id)


def _handed_over(briefing: Briefing) -> Iterator[Utterance]:
    """Yield the conversation of earlier sessions. A handoff of an older version holds only the user's side."""
    handoffs = [each.handoff for each in briefing.received.values()]
    quotes = {
        (quote.session_id, quote.seq, quote.question): quote
        for each in handoffs
        for quote in each.said or filter(None, [each.goal])
        if quote.session_id != briefing.session_id
    }
    for said in quotes.values():
        if answer := said.after:
            pieces = cut_answer(answer.text)
            yield Utterance(answer.seq, answer.time, "model", pieces, answer.length, session_id=answer.session_id)
        if pieces := tuple(cut_typed(said.text)):
            message = Utterance(said.seq, said.time, "user", pieces, said.length, session_id=said.session_id)
            yield message if said.question is None else replace(message, speaker="reply", about=said.question)

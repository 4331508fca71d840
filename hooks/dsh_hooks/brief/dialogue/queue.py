"""Gives each piece of a conversation its `Rank`, and so its place in the queue for room."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from dsh_hooks.brief.dialogue.cues import refers_back
from dsh_hooks.brief.dialogue.pieces import TYPED, Kind, Piece, Utterance
from dsh_hooks.brief.ranking import Rank

_RECENT_MESSAGES = 3
_RECENT_ANSWERS = 4
_RECENT_REMARKS = 6
_ANSWERS_IN_FULL = 8
_ANSWERS_SHOWN = 20
"""Of an older answer only the question that the user replied to is left."""
_MESSAGES_IN_HAND = 50
_REPORTS_IN_HAND = 20
_OLD_AFTER = 40
"""After so many later messages a one-off request is an older one."""
_SAYINGS = 3
"""A sentence is a repeat if the user has said it this often since."""
_LONG_CHARS = 2_000
"""People seldom type more than this. The middle of a longer text is likely a document that they pasted."""
_BARE_CHARS = 20
"""A reply this short, such as "yes", means nothing without its question."""
_TIER_CHARS = 500
_NOWHERE = (0, 0)

_EARLIER: dict[Kind, Rank] = {
    "rule": Rank.RULE,
    "statement": Rank.STATEMENT,
    "doubtful": Rank.POSSIBLE_RULE,
    "one-off": Rank.ONE_OFF,
    "text": Rank.LONG_MESSAGE,
    "glimpse": Rank.PASTE_EDGE,
    "bulk": Rank.PASTE,
}
_IN_HAND: dict[Kind, Rank] = {
    **dict.fromkeys(TYPED, Rank.REQUEST),
    "rule": Rank.REQUEST_RULE,
    "text": Rank.REQUEST_CONTEXT,
    "glimpse": Rank.REQUEST_CONTEXT,
    "bulk": Rank.REQUEST_PASTE,
}


class Ranked(NamedTuple):
    """A piece with its place in the queue for room. The greatest is served first."""

    rank: int
    shallowness: int
    """Among equals, every message gets its first pieces before a long one gets more."""
    recency: int
    """The index of its message, or of the reply if it is a question, so that the later of two comes first."""
    order: int
    message: int
    piece: Piece


class Standing(NamedTuple):
    """What decides the ranks beside the messages themselves."""

    in_hand: int
    """The index from which messages belong to the request in hand."""
    is_over: bool = False
    """Whether that request has been answered, so that its pastes are like earlier ones."""
    still_open: Container[int] = ()
    """The seqs of earlier requests whose work goes on."""


def rank_all(messages: Sequence[Utterance], standing: Standing) -> list[Ranked]:
    """Queue the pieces of a conversation. Only age leaves a piece out, and never one of a request or a reply."""
    first = next((message for message in messages if message.is_request), None)
    first_in_hand = next((message for message in messages[standing.in_hand :] if message.is_request), None)
    said_later: dict[tuple[str, str], int] = {}
    later: Counter[str] = Counter()
    queue: list[Ranked] = []
    reply: Ranked | None = None
    for index in reversed(range(len(messages))):
        message = messages[index]
        side = "user" if message.directs else message.speaker
        age = later[side]
        later[side] += 1
        in_hand = index >= standing.in_hand
        if side != "user":
            ranked = list(_rank_others(message, index, age, in_hand=in_hand))
            if reply and message.speaker == "model":
                ranked = _with_question(ranked, message, index, reply)
            reply = reply if message.speaker == "calls" else None
        elif in_hand and (age < _MESSAGES_IN_HAND or message is first_in_hand):
            ranked = list(_rank_in_hand(message, index, is_over=standing.is_over))
            reply = max(ranked, default=None)
        else:
            is_open = message.seq in standing.still_open and not message.session_id
            is_central = message is first or message.speaker in ("handoff", "task") or is_open
            ranked = _rank_earlier(message, index, age, said_later, is_central=is_central)
            if _follows_a_question(messages, index):
                ranked = _as_reply(ranked, message, age)
            reply = max(ranked, default=None)
        queue += ranked
    return sorted(queue, reverse=True)


def by_message(kept: Iterable[Ranked]) -> dict[int, tuple[Piece, ...]]:
    """Return the pieces that are kept, in their order, by the index of their message."""
    found: dict[int, list[Piece]] = {}
    for each in kept:
        found.setdefault(each.message, []).append(each.piece)
    return {index: tuple(sorted(found[index])) for index in sorted(found)}


def _rank_in_hand(message: Utterance, index: int, *, is_over: bool) -> Iterator[Ranked]:
    for order, piece in enumerate(message.pieces):
        rank = Rank.PASTE if is_over and piece.kind == "bulk" else _IN_HAND[piece.kind]
        yield Ranked(rank if order else Rank.REQUEST_START, -order, index, 0, index, piece)


def _rank_earlier(
    message: Utterance, index: int, age: int, said_later: dict[tuple[str, str], int], *, is_central: bool
) -> list[Ranked]:
    """Rank an earlier request or reply from its end, so that a sentence that refers back raises the one before it."""
    typed = sum([len(piece.text) for piece in message.pieces if piece.kind in TYPED])
    after = 0
    raised = _NOWHERE
    ranked = []
    for piece in reversed(message.pieces):
        rank, depth = _EARLIER[piece.kind], piece.start
        if is_typed := piece.kind in TYPED:
            depth = min(typed - after - len(piece.text), 4 * after)
            key = (message.about, piece.text.strip().casefold())
            said_later[key] = sayings = said_later.get(key, 0) + 1
            rank = Rank.REPEAT if sayings > _SAYINGS else _rank_of_typed(message, piece, depth, age)
        if is_central and piece is message.pieces[0]:
            rank = Rank.ESSENTIAL
        elif is_central and (is_typed or piece.kind == "text"):
            rank = Rank.FIRST_REQUEST if depth <= _LONG_CHARS else Rank.POSSIBLE_RULE
        place: tuple[int, int] = (rank, -(depth // _TIER_CHARS))
        if is_typed:
            place = max(place, raised)
            raised = place if piece.start and place[0] > Rank.ONE_OFF and refers_back(piece.text) else _NOWHERE
            after += len(piece.text)
        ranked.append(Ranked(*place, index, -piece.start, index, piece))
    return ranked


def _rank_of_typed(message: Utterance, piece: Piece, depth: int, age: int) -> Rank:
    if depth > _LONG_CHARS:
        return Rank.POSSIBLE_RULE if piece.kind == "rule" else Rank.LONG_MESSAGE
    if message.speaker == "reply":
        return Rank.RULE
    if age <= _RECENT_MESSAGES:
        return max(_EARLIER[piece.kind], Rank.RECENT_MESSAGE)
    return Rank.OLDER_ONE_OFF if piece.kind == "one-off" and age > _OLD_AFTER else _EARLIER[piece.kind]


def _rank_others(message: Utterance, index: int, age: int, *, in_hand: bool) -> Iterator[Ranked]:
    """Rank an answer, a remark or a report by its age. Its first and last pieces outlast its middle."""
    edge: int | None = None
    middle: int | None = None
    if message.rank:
        edge = message.rank
    elif message.speaker == "remark":
        edge, middle = (Rank.RECENT_ANSWER, Rank.OLDER_ANSWER) if age < _RECENT_REMARKS else (None, None)
    elif in_hand and age < (_RECENT_ANSWERS if message.speaker == "model" else _REPORTS_IN_HAND):
        edge, middle = Rank.REQUEST_START, Rank.REQUEST_CONTEXT
    elif age < _RECENT_ANSWERS:
        edge, middle = Rank.RECENT_ANSWER, Rank.RECENT_ANSWER
    elif age < _ANSWERS_SHOWN:
        edge, middle = Rank.OLDER_ANSWER, Rank.OLDER_TEXT if age < _ANSWERS_IN_FULL else None
    for order, piece in enumerate(message.pieces if edge else ()):
        is_edge = not order or piece.kind in ("ending", "question")
        if rank := edge if is_edge else middle:
            yield Ranked(rank, 0 if is_edge else -order, index, -order, index, piece)


def _asks(message: Utterance) -> bool:
    return bool(message.pieces) and message.pieces[-1].kind == "question"


def _follows_a_question(messages: Sequence[Utterance], index: int) -> bool:
    while index and messages[index - 1].speaker == "calls":
        index -= 1
    return index > 0 and _asks(messages[index - 1])


def _as_reply(ranked: list[Ranked], message: Utterance, age: int) -> list[Ranked]:
    """Raise the start of a message that follows a question. A bare one is no statement, so it keeps to that rank."""
    *rest, start = ranked
    is_bare = message.length <= _BARE_CHARS and start.rank == Rank.STATEMENT and age > _RECENT_MESSAGES
    return [*rest, start._replace(rank=Rank.REPLY if is_bare else max(start.rank, Rank.REPLY))]


def _with_question(ranked: list[Ranked], message: Utterance, index: int, reply: Ranked) -> list[Ranked]:
    """Queue the end of an answer just before the reply to it, if it asks something or the reply is bare."""
    question = message.pieces[-1]
    is_bare = len(reply.piece.text) <= _BARE_CHARS
    if question.kind == "question":
        rank = reply.rank if is_bare else Rank.REPLY
    elif question.kind == "ending" and is_bare:
        rank = min(reply.rank, Rank.REPLY)
    else:
        return ranked
    asked = Ranked(rank, 0, reply.recency, 1, index, question)
    others = [each for each in ranked if each.piece is not question]
    return [*others, max([asked, *(each for each in ranked if each.piece is question)])]

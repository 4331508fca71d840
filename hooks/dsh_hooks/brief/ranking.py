"""The one table that says what a brief keeps when room is short. docs/brief.md shows it.

Room goes to the highest rank first, and kinds of one rank grow at the same pace. A rank is chosen from this table and
never computed. A guess about the shape or the wording of a text only chooses among ranks, and never removes a piece.
"""

from enum import IntEnum


class Rank(IntEnum):
    """Every kind of piece in a brief. Those above `ESSENTIAL` come on top of the usual room."""

    USER_PIN = 160
    MODEL_PIN = 150
    USER_MEMORY = 145
    REQUEST_START = 140
    REQUEST_RULE = 130
    REQUEST = 120
    REQUEST_CONTEXT = 115
    REQUEST_PASTE = 110
    MODEL_MEMORY = 105

    ESSENTIAL = 100
    RULE = 80
    FIRST_REQUEST = 80
    NOTE = 80
    GUIDANCE = 80
    LAST_ERROR = 75
    STATEMENT = 70
    RECENT_MESSAGE = 65
    STATE = 60
    POSSIBLE_RULE = 58
    REPLY = 55
    ONE_OFF = 52
    RECENT_ANSWER = 50
    RECENT_CALL = 50
    TEXT_IN_HAND = 50
    NAME = 50
    OLDER_ONE_OFF = 45
    LONG_MESSAGE = 45
    OLDER_ANSWER = 40
    OLDER_CALLS = 40
    DETAIL = 40
    OLDER_TEXT = 30
    REPEAT = 20
    PASTE_EDGE = 10
    PASTE = 5


class Priority(IntEnum):
    """The ranks that a hook gives to its own parts. Numbers in between work too."""

    ESSENTIAL = Rank.ESSENTIAL
    HIGH = Rank.RULE
    NORMAL = Rank.STATE
    LOW = Rank.DETAIL

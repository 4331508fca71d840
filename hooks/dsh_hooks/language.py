"""The `language` hook, which tells from a session's messages which language its user types in."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import ClassVar

from dsh_hooks.archive import ancestry, open_session
from dsh_hooks.archive_hook import Archive
from dsh_hooks.notebook import split_handoffs
from dsh_hooks.transcripts import Delegated, GoalChanged, Item, UserMessage, types_of
from dsh_realms import (
    Context,
    HookConfig,
    HostError,
    Language,
    Languages,
    Message,
    Next,
    Opening,
    Refusal,
    Session,
    SessionClosed,
    SessionEvent,
    Step,
)

inject = ("archive",)
provides = ("languages",)
_EDGE_LINES = 2
"""People type before or after what they paste, so only this many lines at each end of a message are looked at."""
_EDGE_CHARS = 200
_FEWEST_ENGLISH_WORDS = 4

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30fa]")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|“[^“”]*”|「[^「」]*」|(?<!\w)\'[^\']*\'|[!-~]*[/\\_=][!-~]*')
_MACHINE_LINE = re.compile(
    r"""\t | [ ]{4} | \s*(?:[>$#{<|+\[]|//|--) | \W*\d+[-/:]\d\d
      | \W*(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAIL|npm\ (?:ERR|WARN)|错误[:：]|警告[:：])
      | (?i:[\w.]*(?:error|exception|warning|fatal|hint)):""",
    re.VERBOSE,
)
_ENGLISH_WORD = re.compile(r"\b[A-Za-z][a-z'’]*\b")
_ENGLISH_GRAMMAR = re.compile(r"(?i)\b(?:the|an?|is|are|it|this|that|to|and|in|for|of|with|please|you|why|what|how)\b")
_ENGLISH_SPEAKER = re.compile(r"(?i)\b(?:i|we|my|me|let['’]?s|(?:can|could|would) you|(?:in|to) english)\b")
_ENGLISH_LEAD_IN = re.compile(r"(?i)\b(?:this|these|following|below)\b.*:\s*$")
_CHINESE_START = re.compile("[\u3400-\u9fff，]{5}")
_CHINESE_SPEAKER = re.compile("[我你帮吗呢吧啊把]|为什么|怎么|什么|一下|看看|这[个是里段些]|继续|中文")
_AFTER_HANDOFF_MARK = re.compile(r"handoff [0-9a-f]{16} from \S+\]\s*(\S)")


class TypedLanguage:
    """A fold of the language that a session's user types in."""

    TYPES: ClassVar[frozenset[str]] = types_of(UserMessage, Delegated, GoalChanged)

    def __init__(self) -> None:
        self.language: Language | None = None
        """None until a message has shown it."""
        self.awaits_parent = False
        """Whether the next prompt is a model's, for a subagent, which says nothing of the user."""
        self._last_was_english = False

    def add(self, item: Item) -> None:
        """Take in the next item."""
        match item:
            case Delegated():
                self.language, self.awaits_parent = None, True
            case UserMessage(author="parent"):
                self.awaits_parent = False
            case UserMessage(author="user", source="user", replaces=None):
                self.hear(item.text)
            case GoalChanged() if self.language is None:
                self.hear(item.objective)

    def hear(self, message: str) -> None:
        """Take in a message of the user. A handoff's prompt in it passes on the language that it is written in."""
        mentions, words = split_handoffs(message)
        if mentions and self.language is None and (first := _AFTER_HANDOFF_MARK.search(message)):
            self.language = "zh" if _HAN.match(first[1]) else "en"
        lines = _outer_lines(words)
        spoken = [_QUOTED.sub(" ", line) for line in lines if not _MACHINE_LINE.match(line)]
        chinese = list(filter(_is_chinese, spoken))
        english = [line for line in spoken if _is_english(line) and line not in chinese]
        if self.language != "zh" and english and english[0] == spoken[0] and _ENGLISH_LEAD_IN.search(english[0]):
            chinese = []  # it is what the first line announces
        # One line alone was typed. Among several, any may have been pasted, so it takes a word that shows a speaker.
        is_alone = len(lines) == 1
        if any(map(_CHINESE_SPEAKER.search, chinese)) or (chinese and is_alone):
            self.language, self._last_was_english = "zh", False
        elif self.language is None:
            if chinese and not (english and (spoken[0] in english or any(map(_ENGLISH_SPEAKER.search, english)))):
                self.language = "zh"
            elif english:
                self.language = "en"
        elif chinese:
            self._last_was_english = False
        elif english and len(english) == len(lines) <= _EDGE_LINES:
            if self._last_was_english or any(map(_ENGLISH_SPEAKER.search, english)):
                self.language = "en"
            self._last_was_english = True


def _outer_lines(message: str) -> list[str]:
    """Return the lines at both ends of a message, outside code fences. A long line is cut to its own two ends."""
    lines = [line for line in "\n".join(message.split("```")[::2]).splitlines() if line.strip()]
    del lines[_EDGE_LINES:-_EDGE_LINES]
    return [
        part
        for line in lines
        for part in ([line] if len(line) <= 2 * _EDGE_CHARS else [line[:_EDGE_CHARS], line[-_EDGE_CHARS:]])
    ]


def _is_chinese(line: str) -> bool:
    """Tell whether a line is Chinese, which may name any number of things in English but has little of its grammar."""
    letters = len(_HAN.findall(line))
    if letters < 2 or _KANA.search(line):
        return False
    return not _is_english(line) or bool(_CHINESE_START.match(line) or _CHINESE_SPEAKER.search(line))


def _is_english(line: str) -> bool:
    words = len(_ENGLISH_WORD.findall(line))
    return words >= max(_FEWEST_ENGLISH_WORDS, len(_HAN.findall(line))) and bool(_ENGLISH_GRAMMAR.search(line))


class SessionLanguages:
    """Reads each session's language from its log, so that it is the same after a restart and in a fork.

    A session whose user has not shown one, such as a subagent, has that of its parent.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._archive = ctx.service(Archive)
        self._known: dict[str, Language] = {}

    def of(self, session_id: str) -> Language | None:
        """Return a session's language, or None if it has not been learnt."""
        return self._known.get(session_id)

    async def learn(self, session: Session, incoming: Sequence[Message] = ()) -> None:
        """Read a session's language from its log, if it is not known yet or messages are on their way into the log."""
        if self._ctx.settings.language != "auto" or (session.id in self._known and not incoming):
            return
        typed, inherited = TypedLanguage(), self.of(session.parent or "")
        typed.language, typed.awaits_parent = self.of(session.id), session.parent is not None
        with suppress(Refusal, HostError, OSError):  # a new session has no transcript yet, and others report damage
            await self._archive.flush_if_live(session.id)
            if session.transcript:
                typed, inherited = await self._ctx.offload(self._read, Path(session.transcript))
        for message in incoming:
            if message.kind == "user" and not typed.awaits_parent:
                typed.hear(message.text)
        self._known[session.id] = typed.language or inherited or "en"

    def _read(self, transcript: Path) -> tuple[TypedLanguage, Language | None]:
        """Return a copy of the session's fold, and the first language that it or an ancestor has."""
        folds = (
            self._archive.ask(each, TypedLanguage, copy, masks=False) for each in ancestry(open_session(transcript))
        )
        own = next(folds)
        return own, own.language or next((each.language for each in folds if each.language), None)

    def _forget(self, event: SessionClosed) -> None:
        self._known.pop(event.session_id, None)


def apply(ctx: Context, config: HookConfig) -> None:
    """Provide `Languages`, and learn a session's language before any other hook writes to it."""
    languages = ctx.provide(Languages, SessionLanguages(ctx))
    if ctx.settings.language != "auto":
        return
    ctx.on(SessionClosed)(languages._forget)

    @ctx.on(Opening, order=-1000, idle=lambda session: languages.of(session.id) is not None)
    async def follow(event: Opening, next: Next[Step]) -> Step:
        await languages.learn(event.session, event.messages)
        return await next()

    @ctx.on(SessionEvent, types=("assistant/message", "command/run"), order=-900)
    async def catch_up(event: SessionEvent) -> None:
        """After a restart, a tool call or a command can come before any step."""
        if session := ctx.session(event.session_id):
            await languages.learn(session)

"""What a session's model has been told of its project, read from its log, and the words for what it has not."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from dsh_hooks.brief import Briefing, Part, Rank
from dsh_hooks.formatting import local_time, quote, spell_call
from dsh_hooks.memory import texts
from dsh_hooks.memory.earlier import EarlierSession
from dsh_hooks.memory.store import Remembered
from dsh_hooks.notebook import CONTINUE_SECTION, who
from dsh_hooks.transcripts import Item, Summary, UserMessage, own_sections, section_name, types_of
from dsh_realms import Language, Section

_OTHER_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
"""JSON leaves these as they are."""


@dataclass
class Told:
    """A fold of what our sections have told a session's model."""

    TYPES: ClassVar[frozenset[str]] = types_of(UserMessage, Summary)

    entries: Mapping[str, int] = field(default_factory=dict)
    """The checksum of each entry, by its number, as the latest section named them."""
    has_compacted: bool = False
    """Whether a window has opened since that section."""
    has_prompt: bool = False
    knows_of_damage: bool = False
    continued: frozenset[int] = frozenset()
    """The times of the requests to continue that have been answered."""

    def add(self, item: Item) -> None:
        """Take in the next item."""
        if isinstance(item, Summary):
            self.has_compacted = True
        elif isinstance(item, UserMessage):
            self.has_prompt |= item.author in ("user", "parent", "wake-up")
            for section in own_sections(item):
                if section.kind == "memory":
                    self.entries, self.has_compacted = section.figures, False
                elif section.kind == "memory-missing":
                    self.knows_of_damage = True
                elif section.kind == CONTINUE_SECTION:
                    self.continued |= {section.figures.get("asked", 0)}


def entry_news(entries: Sequence[Remembered], told: Mapping[str, int], language: Language) -> Section | None:
    """Tell of the entries that are new, changed or gone. The section's name records all that there now are."""
    sums = {str(each.number): zlib.crc32(f"{each.source} {each.text}".encode()) for each in entries}
    if sums == told:
        return None
    fresh = [each for each in entries if told.get(str(each.number)) != sums[str(each.number)]]
    lines = [(texts.CHANGED if told else texts.OPENING)(language)]
    for label, _, listed in _by_author(fresh, language):
        lines += [label, *listed]
    if gone := sorted(told.keys() - sums.keys(), key=lambda number: (len(number), number)):
        lines.append(texts.GONE(language, numbers=", ".join(f"#{number}" for number in gone)))
    return Section(section_name("memory", **sums), "\n".join(lines))


def brief_parts(briefing: Briefing, entries: Sequence[Remembered]) -> Iterator[Part]:
    """Give the entries as parts of a brief."""
    for label, rank, listed in _by_author(entries, briefing.language):
        yield briefing.listing("memory", label, listed, priority=rank, rest_priority=rank)


def earlier_line(sessions: Sequence[EarlierSession], search_tool: str | None, language: Language) -> Section:
    """Name the project's latest sessions, and the call that searches them if the model has the tool."""
    text = texts.EARLIER(language, sessions="; ".join(each.spell(language) for each in sessions))
    if search_tool:
        text += texts.SEARCH_THEM(language, call=spell_call(search_tool, query="…", session_id="*"))
    return Section(section_name("earlier"), text)


def spell_entry(entry: Remembered, language: Language) -> str:
    """Quote an entry on one line, so that its text cannot pose as a label or as another entry."""
    date, text = local_time(entry.ts, "%Y-%m-%d"), quote(entry.text).translate(_OTHER_LINE_BREAKS)
    return texts.ENTRY(language, number=entry.number, who=who(entry.source), date=date, text=text)


def _by_author(entries: Sequence[Remembered], language: Language) -> Iterator[tuple[str, Rank, list[str]]]:
    """Yield a label, a rank and the lines, for the user's entries and then for the others."""
    for is_users, label, rank in (True, texts.USERS, Rank.USER_MEMORY), (False, texts.OTHERS, Rank.MODEL_MEMORY):
        if lines := [spell_entry(each, language) for each in entries if each.is_users == is_users]:
            yield label(language), rank, lines

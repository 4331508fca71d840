"""The brief: what a new window is told about the windows before it.

Contributors add parts on the `Briefing` event, and `room` shares out the room among them. A new built-in part is a
function from a `Briefing` to its parts, listed in `hook` or in `work.contributors`.
"""

from dsh_hooks.brief.briefing import Brief, Briefing
from dsh_hooks.brief.dialogue.contributors import context_to_hand_over, words_to_hand_over
from dsh_hooks.brief.hook import Briefs, session_of
from dsh_hooks.brief.notes import excerpts_of
from dsh_hooks.brief.parts import Label, Part
from dsh_hooks.brief.ranking import Priority, Rank
from dsh_hooks.brief.room import Room, render
from dsh_hooks.brief.texts import HANDOFF_SAVED
from dsh_hooks.brief.work.activity import Activity

__all__ = [
    "HANDOFF_SAVED", "Activity", "Brief", "Briefing", "Briefs", "Label", "Part", "Priority", "Rank", "Room",
    "context_to_hand_over", "excerpts_of", "render", "session_of", "words_to_hand_over",
]  # fmt: skip

"""Former names of `records`, until every reader has moved to typed items."""

from dsh_hooks.transcripts.records import UNREADABLE, Surface, mend
from dsh_hooks.transcripts.records import Record as Event
from dsh_hooks.transcripts.records import decode_records as decode_events

__all__ = ["UNREADABLE", "Event", "Surface", "decode_events", "mend"]

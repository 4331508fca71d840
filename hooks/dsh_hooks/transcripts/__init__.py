"""DSH's log of a session, read into typed items.

`frames` turns a file's bytes into lines, `records` turns lines into raw records, and `Interpreter` turns those into the
items that every other feature reads. `meanings` says what each thing that DSH can log means to us.
"""

from dsh_hooks.transcripts.endings import SHELLS, Ending, ending_of, ending_of_job
from dsh_hooks.transcripts.files import FileUse, file_of
from dsh_hooks.transcripts.follower import Fold, Follower
from dsh_hooks.transcripts.frames import MIB, Bookmark, read_chunks
from dsh_hooks.transcripts.interpreter import Interpreter
from dsh_hooks.transcripts.items import (
    CompactionBegan,
    CompactionEnded,
    FolderChanged,
    GoalChanged,
    Item,
    JobChanged,
    Reopened,
    RequestContext,
    RequestHeader,
    SubagentStarted,
    Titled,
    TodoList,
    TurnBegan,
    TurnEnded,
)
from dsh_hooks.transcripts.log import Header, LogReader, Place, read_header
from dsh_hooks.transcripts.meanings import State, types_of
from dsh_hooks.transcripts.messages import (
    Answer,
    AssistantMessage,
    Author,
    NestedResult,
    Summary,
    SystemMessage,
    Tokens,
    ToolCall,
    ToolResult,
    UserMessage,
)
from dsh_hooks.transcripts.records import UNREADABLE, Record, Surface, decode_records, mend

__all__ = [
    "MIB",
    "SHELLS",
    "UNREADABLE",
    "Answer",
    "AssistantMessage",
    "Author",
    "Bookmark",
    "CompactionBegan",
    "CompactionEnded",
    "Ending",
    "FileUse",
    "Fold",
    "FolderChanged",
    "Follower",
    "GoalChanged",
    "Header",
    "Interpreter",
    "Item",
    "JobChanged",
    "LogReader",
    "NestedResult",
    "Place",
    "Record",
    "Reopened",
    "RequestContext",
    "RequestHeader",
    "State",
    "SubagentStarted",
    "Summary",
    "Surface",
    "SystemMessage",
    "Titled",
    "TodoList",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "TurnBegan",
    "TurnEnded",
    "UserMessage",
    "decode_records",
    "ending_of",
    "ending_of_job",
    "file_of",
    "mend",
    "read_chunks",
    "read_header",
    "types_of",
]

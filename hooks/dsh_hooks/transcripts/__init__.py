"""DSH's log of a session, read into typed items.

`frames` turns a file's bytes into lines, `records` turns lines into raw records, and `Interpreter` turns those into the
items that every other feature reads. `meanings` says what each thing that DSH can log means to us.
"""

from dsh_hooks.transcripts.calls import MAX_CALLS, SHELLS, AnsweredCall, Ending, Outline, ending_of, subject_of
from dsh_hooks.transcripts.files import FILE_TOOLS, FileText, FileUse, Stretch, file_of
from dsh_hooks.transcripts.frames import MIB, Bookmark, read_chunks
from dsh_hooks.transcripts.instructions import FolderRules, Schedules, folder_rules_in
from dsh_hooks.transcripts.items import (
    CompactionBegan,
    CompactionEnded,
    Delegated,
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
from dsh_hooks.transcripts.log import Fold, Follower, Header, Interpreter, LogReader, Place, read_header
from dsh_hooks.transcripts.meanings import State, types_of
from dsh_hooks.transcripts.messages import (
    AssistantMessage,
    Author,
    NestedResult,
    Summary,
    SystemMessage,
    Tokens,
    ToolCall,
    ToolResult,
    UserAnswer,
    UserMessage,
)
from dsh_hooks.transcripts.records import UNREADABLE, Record, Surface, decode_records, mend
from dsh_hooks.transcripts.sections import own_sections, recorded_threshold, section_name
from dsh_hooks.transcripts.texts import WHY_OPENED
from dsh_hooks.transcripts.windows import Window, WindowChange, WindowLog

__all__ = [
    "FILE_TOOLS",
    "MAX_CALLS",
    "MIB",
    "SHELLS",
    "UNREADABLE",
    "WHY_OPENED",
    "AnsweredCall",
    "AssistantMessage",
    "Author",
    "Bookmark",
    "CompactionBegan",
    "CompactionEnded",
    "Delegated",
    "Ending",
    "FileText",
    "FileUse",
    "Fold",
    "FolderChanged",
    "FolderRules",
    "Follower",
    "GoalChanged",
    "Header",
    "Interpreter",
    "Item",
    "JobChanged",
    "LogReader",
    "NestedResult",
    "Outline",
    "Place",
    "Record",
    "Reopened",
    "RequestContext",
    "RequestHeader",
    "Schedules",
    "State",
    "Stretch",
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
    "UserAnswer",
    "UserMessage",
    "Window",
    "WindowChange",
    "WindowLog",
    "decode_records",
    "ending_of",
    "file_of",
    "folder_rules_in",
    "mend",
    "own_sections",
    "read_chunks",
    "read_header",
    "recorded_threshold",
    "section_name",
    "subject_of",
    "types_of",
]

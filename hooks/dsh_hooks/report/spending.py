"""What a session spent its tokens on: a total for each source and for each file, and the largest single items."""

import os
import re
from bisect import insort

import msgspec

from dsh_hooks import transcripts as log
from dsh_hooks.measure import estimate

LARGEST = 15

_PRINTS_ONE_FILE = re.compile(
    r"""(?:cat|nl|head|tail|sed -n ['"]?\d+,\d+p['"]?)(?: -\w+| \d+)* (?:([\w./@+][\w./@+-]*)|'([^']+)'|"([^"$`]+)")"""
)
_RANGE_ARGUMENTS = ("offset", "limit", "view_range", "command")


class LargeItem(msgspec.Struct, gc=False):
    """One of the largest messages or results, at the size with which it was first put before the model."""

    tokens: int
    seq: int
    source: str
    about: str
    file: str | None = None
    command: str | None = None


class FileTotal(msgspec.Struct, gc=False):
    """The tokens of all that was read from one file or written to it."""

    path: str
    tokens: int = 0
    reads: int = 0
    changes: int = 0
    unchanged_reads: int = 0
    """Reads that gave the same text as the read of those lines before."""
    unchanged_tokens: int = 0


class Share(msgspec.Struct, gc=False):
    """All the items from one source."""

    source: str
    items: int = 0
    tokens: int = 0


class Spending:
    """Adds up the messages and results of a session. Each counts once, at the size that it had when it was logged."""

    def __init__(self) -> None:
        self._shares: dict[str, Share] = {}
        self.largest: list[LargeItem] = []
        """The largest first, and of equal ones the earliest."""

    def add(self, source: str, tokens: int, seq: int) -> LargeItem | None:
        """Count one item. If it is among the largest so far, return its record for the caller to describe."""
        share = self._shares.setdefault(source, Share(source))
        share.items += 1
        share.tokens += tokens
        if len(self.largest) == LARGEST and tokens <= self.largest[-1].tokens:
            return None
        item = LargeItem(tokens, seq, source, "")
        insort(self.largest, item, key=lambda each: -each.tokens)
        del self.largest[LARGEST:]
        return item

    def shares(self, at_most: int) -> list[Share]:
        """List the total of each source, the largest first. Those past `at_most` are summed in the last."""
        shares = sorted(self._shares.values(), key=lambda share: -share.tokens)
        if len(shares) <= at_most:
            return shares
        rest = shares[at_most - 1 :]
        others = Share(f"{len(rest)} others", sum(each.items for each in rest), sum(each.tokens for each in rest))
        return [*shares[: at_most - 1], others]


class Files:
    """The files that a session read or changed with DSH's file tools, or printed with a plain `cat` or the like."""

    def __init__(self, cwd: str | None) -> None:
        self.folder = ""
        """The working folder, once the session has changed it."""
        self._cwd = cwd or ""
        self._totals: dict[str, FileTotal] = {}
        self._texts: dict[int, int] = {}
        """The hash of what was last read, by the hash of the file, its number of changes and the range of lines."""

    def add(self, result: log.ToolResult, tokens: int) -> str | None:
        """Count a result of this size, and return the file that it is about, if any."""
        if result.call is None or (use := log.file_of(result, self.folder) or self._printed(result)) is None:
            return None
        path = relative(use.path, self._cwd)
        total = self._totals.setdefault(path, FileTotal(path))
        total.tokens += tokens
        if use.changed:
            total.changes += 1
            total.tokens += estimate(result.call.text)
            return path
        total.reads += 1
        arguments = result.call.arguments
        lines = hash((path, total.changes, str([arguments.get(name) for name in _RANGE_ARGUMENTS])))
        text = hash(result.output)
        # The text of an image's result does not show whether the picture has changed.
        if self._texts.get(lines) == text and result.name != "read_image":
            total.unchanged_reads += 1
            total.unchanged_tokens += tokens
        self._texts[lines] = text
        return path

    def totals(self) -> list[FileTotal]:
        """List every file, the one with the most tokens first."""
        return sorted(self._totals.values(), key=lambda total: -total.tokens)

    def _printed(self, result: log.ToolResult) -> log.FileUse | None:
        match = _PRINTS_ONE_FILE.fullmatch((command_of(result) or "").strip())
        if not match or log.ending_of(result).state not in ("ok", "unknown"):
            return None
        folder = str(result.meta.get("cwd") or self.folder)
        return log.FileUse(os.path.normpath(os.path.join(folder, match[match.lastindex or 0])), False)  # noqa: PTH118


def command_of(result: log.ToolResult) -> str | None:
    """Return the shell command that gave a result, if one did."""
    command = result.call.arguments.get("command") if result.call and result.name in log.SHELLS else None
    return command if isinstance(command, str) else None


def relative(path: str, cwd: str | None) -> str:
    """Spell a path from the session's folder if it lies in it, so that one file has one name."""
    top = os.path.normpath(cwd).rstrip(os.sep) + os.sep if cwd else ""
    return path[len(top) :] if os.path.normcase(path).startswith(os.path.normcase(top)) else path

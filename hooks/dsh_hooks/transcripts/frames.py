"""A transcript's bytes as chunks of whole lines, in bounded memory, going on past damage.

DSH appends one small zstd frame for each batch of lines. The frames are walked here by their block headers, because
the library's own multi-frame reader tells neither where a frame starts nor that the last one is torn.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
import zstandard

from dsh_base import Phrase, Refusal
from dsh_hooks.transcripts import texts

MIB = 1 << 20
MAX_LINE = 32 * MIB
MAX_FAULTS = 1000
FREE_EXPANSION = 64 * MIB
MAX_EXPANSION = 200
"""A file may unpack to `FREE_EXPANSION` plus this many times its size. Real transcripts unpack to 3 to 10 times."""

_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_BLOCK = 128 * 1024
_PLAIN_CHUNK = 16 * 1024
_RUN = 32 * 1024
_LISTED_FAULTS = 5

Chunk = tuple[int, int, bytes]
"""The `offset` and `skip` of a bookmark that leads back to some lines, and those lines."""


class Bookmark(msgspec.Struct):
    """How far a transcript has been read, and what was wrong with it up to there."""

    offset: int = 0
    skip: int = 0
    """Unpacked bytes already taken from the frame at `offset`."""
    unpacked: int = 0
    faults: list[tuple[str, str]] = []
    """Each in English and in Chinese, as plain text so that an index can store it."""
    mended: int = 0
    first_mended: int = 0
    unread: int = 0
    """Bytes at the end that are not whole yet. They are tried again by the next read."""

    def fault(self, text: Phrase) -> None:
        """Record one piece of damage. Past `MAX_FAULTS` the whole transcript is refused."""
        if len(self.faults) >= MAX_FAULTS:
            raise Refusal(texts.TOO_DAMAGED.fill(most=MAX_FAULTS, first=self.warnings[0]))
        self.faults.append((str(text), text.zh))

    @property
    def warnings(self) -> list[str]:
        """Describe all the damage met so far, in a few lines."""
        found: list[str] = [Phrase(*fault) for fault in self.faults[:_LISTED_FAULTS]]
        if len(self.faults) > len(found):
            found.append(texts.MORE_DAMAGE.fill(count=len(self.faults) - len(found)))
        if self.mended:
            more = texts.MENDED_LATER.fill(count=self.mended - 1) if self.mended > 1 else ""
            found.append(texts.MENDED.fill(seq=self.first_mended, more=more))
        if self.unread:
            found.append(texts.TORN_TAIL.fill(count=self.unread))
        return found


def read_chunks(path: Path, mark: Bookmark, stop: int) -> Iterator[Chunk]:
    """Yield the lines between the bookmark and byte `stop`. The bookmark moves past a chunk before it is yielded."""
    mark.unread = 0
    with path.open("rb", buffering=64 * 1024) as file:
        file.seek(mark.offset)
        yield from (_packed if path.suffix == ".zstd" else _plain)(file, mark, stop)
    mark.unread = max(stop - mark.offset, 0)


def _plain(file: BinaryIO, mark: Bookmark, stop: int) -> Iterator[Chunk]:
    base = mark.offset
    pieces = (file.read(min(_PLAIN_CHUNK, stop - at)) for at in range(base, stop, _PLAIN_CHUNK))
    for start, end, lines in _whole_lines(pieces, mark, at_least=1):
        if lines and not lines.endswith(b"\n") and not _is_json(lines):
            return
        mark.offset = base + end
        yield base + start, 0, lines.removeprefix(b"\xef\xbb\xbf")


def _is_json(line: bytes) -> bool:
    """Tell a whole last line, whose line feed an editor dropped, from one that is still being written."""
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True


def _packed(file: BinaryIO, mark: Bookmark, stop: int) -> Iterator[Chunk]:
    unpacker = zstandard.ZstdDecompressor()
    while (offset := mark.offset) < stop:
        if lines := _small_frames(file, unpacker, mark, stop):
            yield offset, 0, lines
            continue
        unpacked = mark.unpacked
        try:
            file.seek(offset)
            taken = mark.skip
            for start, end, lines in _whole_lines(_blocks(file, unpacker, mark, stop), mark, at_least=MIB):
                mark.skip = taken + end
                yield offset, taken + start, lines
            mark.offset, mark.skip = file.tell(), 0
        except (zstandard.ZstdError, EOFError):
            following = _next_frame(file, offset + 1, stop)
            if following is None:
                mark.unpacked = unpacked  # or each new try at a torn tail would count against the limit
                return
            mark.fault(texts.BAD_FRAME.fill(start=offset, end=following))
            mark.offset, mark.skip = file.seek(following), 0


def _small_frames(file: BinaryIO, unpacker: zstandard.ZstdDecompressor, mark: Bookmark, stop: int) -> bytes:
    """The lines of the next few frames, while they are of the usual form: a checksum, no size and a single block.

    Unpacking a run of them and then parsing it is faster than going back and forth. Any other frame ends the run.
    """
    file.seek(mark.offset)
    data = b"" if mark.skip else file.read(min(_RUN, stop - mark.offset))
    pieces = []
    at = size = 0
    with suppress(zstandard.ZstdError):
        while size < 4 * _RUN:
            block = int.from_bytes(data[at + 6 : at + 9], "little")
            end = at + 13 + (block >> 3)
            if end > len(data) or block & 3 != 1 or data[at + 4] != 4:
                break
            lines = unpacker.decompress(data[at:end], _MAX_BLOCK)
            if not lines.endswith(b"\n"):
                break
            pieces.append(lines)
            at = end
            size += len(lines)
    _count(mark, size, mark.offset + at)
    mark.offset += at
    return b"".join(pieces)


def _blocks(file: BinaryIO, unpacker: zstandard.ZstdDecompressor, mark: Bookmark, stop: int) -> Iterator[bytes]:
    """Unpack one frame, from the bookmark's `skip` on. A block gives 128 KiB at most, whatever the frame claims."""

    def take(size: int) -> bytes:
        if file.tell() + size > stop or len(data := file.read(size)) < size:
            raise EOFError
        return data

    head = take(5)
    if not head.startswith(_MAGIC):
        raise zstandard.ZstdError("not a frame")
    stream = unpacker.decompressobj()
    skip = mark.skip
    last = False
    stream.decompress(head + take(zstandard.frame_header_size(head) - 5))
    while not last:
        header = take(3)
        block = int.from_bytes(header, "little")
        last = bool(block & 1)
        repeats_one_byte = block & 6 == 2
        checksum = 4 if last and head[4] & 4 else 0
        piece = stream.decompress(header + take((1 if repeats_one_byte else block >> 3) + checksum))
        piece, skip = piece[skip:], max(skip - len(piece), 0)
        _count(mark, len(piece), file.tell())
        yield piece


def _count(mark: Bookmark, size: int, packed: int) -> None:
    mark.unpacked += size
    if mark.unpacked > FREE_EXPANSION + MAX_EXPANSION * packed:
        raise Refusal(texts.EXPANDS.fill(most=MAX_EXPANSION))


def _whole_lines(pieces: Iterable[bytes], mark: Bookmark, at_least: int) -> Iterator[tuple[int, int, bytes]]:
    """Regroup pieces at line ends, as (start, end, lines). An unfinished last line comes last; an overlong one is cut.

    Holding back `at_least` bytes lets a frame of ordinary size fail its checksum before any of it is believed.
    """
    held: list[bytes] = []
    start = end = line_start = 0
    for piece in pieces:
        begin, end = end, end + len(piece)
        first = piece.find(b"\n") + 1
        if (begin + first if first else end) - line_start > MAX_LINE:
            if start < line_start:
                yield start, line_start, b"".join(held)[: line_start - start]
            held, start = [], line_start
            if not first:
                continue
            mark.fault(texts.LONG_LINE.fill(most=MAX_LINE // MIB))
            yield start, begin + first, b""
            piece, start = piece[first:], begin + first
            begin = line_start = start
        if cut := piece.rfind(b"\n") + 1:
            line_start = begin + cut
            if line_start - start >= at_least:
                yield start, line_start, b"".join([*held, piece[:cut]])
                held, piece, start = [], piece[cut:], line_start
        held.append(piece)
    if end - line_start > MAX_LINE:
        mark.fault(texts.LONG_LINE.fill(most=MAX_LINE // MIB))
    if start < end:
        yield start, end, b"".join(held)


def _next_frame(file: BinaryIO, at: int, stop: int) -> int | None:
    while at + len(_MAGIC) <= stop:
        file.seek(at)
        if (found := file.read(min(_MAX_BLOCK, stop - at)).find(_MAGIC)) >= 0:
            return at + found
        at += _MAX_BLOCK - len(_MAGIC)
    return None

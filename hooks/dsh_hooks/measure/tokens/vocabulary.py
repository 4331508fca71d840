"""An exact token count from a `tokenizer.json`. Nothing is downloaded: tiktoken only does the merging."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from dsh_base import Refusal
from dsh_hooks.measure import texts

MAX_FILE_BYTES = 64 * 2**20
"""DeepSeek's file has 6 MB."""

_PUNCTUATED_WORD = r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
_CJK = "\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff"
_DEEPSEEK_STAGES = [
    r"\p{N}{1,3}",
    f"[{_CJK}]+",
    _PUNCTUATED_WORD
    + "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
]
_LETTER = rf"[\p{{L}}\p{{M}}&&[^{_CJK}]]"
# DeepSeek splits three times over, and tiktoken once. So the later alternatives must stay out of what the earlier
# stages take, and the last one picks up what no stage matches, which tiktoken would drop.
_DEEPSEEK_PATTERN = "|".join(
    [
        *_DEEPSEEK_STAGES[:2],
        _PUNCTUATED_WORD,
        rf"[^\r\n\p{{L}}\p{{P}}\p{{S}}\p{{N}}{_CJK}]?{_LETTER}+",
        rf" ?[\p{{P}}\p{{S}}&&[^{_CJK}]]+[\r\n]*",
        rf"\s*[\r\n]+|\s+(?=[\p{{N}}{_CJK}])|\s+(?!\S)|\s+",
        rf"(?:(?![^\r\n\p{{L}}\p{{P}}\p{{S}}]{_LETTER})[^\s\p{{L}}\p{{M}}\p{{P}}\p{{S}}\p{{N}}{_CJK}])+",
    ]
)
_BYTE_LEVEL_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# tiktoken's regex engine runs out of stack on a very long run, so text goes in by the piece. A piece ends after a
# word, where no token spans the cut; only one without any such place can be off, by a token or two.
_PIECE = re.compile(r".{1,16384}(?:\Z|(?<=[^\W_])(?=[ \n，。]))|.{1,16384}", re.DOTALL)


class _Stage(msgspec.Struct):
    """A normaliser or a pre-tokeniser, or a sequence of them."""

    type: str
    normalizers: list["_Stage"] = []
    pretokenizers: list["_Stage"] = []
    pattern: dict[str, str] = {}
    behavior: str = ""
    invert: bool = False
    use_regex: bool = True
    add_prefix_space: bool = False


class _Model(msgspec.Struct):
    type: str = "BPE"
    merges: list[str | tuple[str, str]] = []
    end_of_word_suffix: str | None = None


class _File(msgspec.Struct):
    model: _Model
    normalizer: _Stage | None = None
    pre_tokenizer: _Stage | None = None


def load(path: str | Path) -> Callable[[str], int]:
    """Return a function that counts tokens. Text that spells a special token counts as the text it is.

    Building takes a good part of a second, so keep the result. A file that we would miscount with is refused.
    """
    import tiktoken

    path = Path(path).expanduser()
    try:
        file = _read(path)
        encoding = tiktoken.Encoding(path.name, pat_str=_pattern(file), mergeable_ranks=_ranks(file), special_tokens={})
    except OSError as error:
        raise Refusal(texts.UNREADABLE.fill(path=path, cause=error.strerror)) from None
    except (ValueError, RecursionError) as error:
        raise Refusal(texts.UNUSABLE.fill(path=path, cause=error)) from None

    def count(text: str) -> int:
        return sum(len(encoding.encode_ordinary(piece[0])) for piece in _PIECE.finditer(text))

    return count


def _read(path: Path) -> _File:
    with path.open("rb") as source:
        data = source.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the file itself")
    file = msgspec.json.decode(data.decode("utf-8-sig"), type=_File)
    if file.model.type != "BPE" or file.model.end_of_word_suffix or not file.model.merges:
        raise ValueError(f"its model is not byte-level BPE (its type is {file.model.type})")
    if normalisers := _flatten(file.normalizer):
        raise ValueError(f"it normalises text with {normalisers[0].type}, which is not supported")
    return file


def _flatten(stage: _Stage | None) -> list[_Stage]:
    if stage is None:
        return []
    if stage.type != "Sequence":
        return [stage]
    return [leaf for child in (*stage.normalizers, *stage.pretokenizers) for leaf in _flatten(child)]


def _pattern(file: _File) -> str:
    """Return the one pattern that splits text as the file's stages do."""
    stages = _flatten(file.pre_tokenizer)
    if not stages or stages[-1].type != "ByteLevel":
        raise ValueError("its pre-tokeniser is not byte-level")
    *splits, byte_level = stages
    if byte_level.add_prefix_space or not all(map(_isolates_matches, splits)):
        raise ValueError("its pre-tokeniser does more than split by a pattern")
    patterns = [split.pattern["Regex"] for split in splits] + [_BYTE_LEVEL_PATTERN] * byte_level.use_regex
    if patterns == _DEEPSEEK_STAGES:
        return _DEEPSEEK_PATTERN
    if len(patterns) != 1:
        raise ValueError(f"it splits text by {len(patterns)} patterns; one, or DeepSeek's three, are supported")
    return patterns[0]


def _isolates_matches(stage: _Stage) -> bool:
    return stage.type == "Split" and stage.behavior == "Isolated" and not stage.invert and "Regex" in stage.pattern


def _ranks(file: _File) -> dict[bytes, int]:
    """Number the tokens in the order of the merges, by which tiktoken goes. The file's ids can be in any order."""
    # The file spells each byte as a visible character: those that have none borrow one from U+0100 up, in order.
    unseen = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    to_bytes = {0x100 + place: byte for place, byte in enumerate(unseen)} | {ord(" "): None}
    ranks = {bytes([byte]): byte for byte in range(256)}
    try:
        for merge in file.model.merges:
            ranks.setdefault("".join(merge).translate(to_bytes).encode("latin-1"), len(ranks))
    except UnicodeEncodeError:
        raise ValueError("its merges are not spelt in bytes") from None
    return ranks

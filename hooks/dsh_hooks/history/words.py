"""Prepares text for SQLite's FTS5, the engine, which splits at spaces and punctuation and stems English words.

Texts and queries go through the same `spell_out`, so that what is one word in either is one word in both.
"""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from unicodedata import normalize

TOKENIZER = "porter unicode61 remove_diacritics 2"
UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
"""Chinese, Japanese and Korean letters, for a character class. Each is indexed as a word of its own."""
WORD = rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+"
"""A word, or a run of unspaced letters."""
PASSAGE = 1200

_UNSPACED_RUN = f"[{UNSPACED}]+"
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_IDENTIFIER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][a-z0-9]*+[A-Z][A-Za-z0-9]*")
_STEMMING = threading.Lock()
_BREAKS = ("\n\n", "\n", "。", ". ", "，", " ")

compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
"""Compiles a pattern at its first use. Each with `UNSPACED` takes milliseconds, which exact search need not spend."""


def spell_out(text: str) -> str:
    """Follow each camel-case name with its parts, and put spaces round the letters of unspaced scripts."""
    if not text.isascii():
        text = compiled(_UNSPACED_RUN).sub(lambda run: f" {' '.join(run[0])} ", normalize("NFKC", text))
    if _HUMP.search(text):
        text = _IDENTIFIER.sub(lambda name: _with_parts(name[0]), text)
    return text.casefold()


def phrase(text: str) -> str:
    """Reduce a text to the words that the engine would see, with a space between them."""
    return " ".join(compiled(WORD).findall(spell_out(text)))


@lru_cache(maxsize=4096)
def stems(words: str) -> tuple[str, ...]:
    """Ask the engine for the stems of some words, by indexing them in a table that is then rolled back."""
    with _STEMMING:
        stemmer = _stemmer()
        stemmer.execute("INSERT INTO words VALUES (?)", (words,))
        found = stemmer.execute("SELECT CAST(term AS BLOB) FROM stems ORDER BY offset").fetchall()
        stemmer.rollback()
    return tuple(stem.decode(errors="ignore") for (stem,) in found)


@cache
def _stemmer() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.execute(f"CREATE VIRTUAL TABLE words USING fts5(text, tokenize='{TOKENIZER}')")
    connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
    return connection


def split_humps(name: str) -> str:
    """Put spaces between the parts of a name such as `loadUserProfile` or `HTTPServer`."""
    return _HUMP.sub(lambda hump: f" {hump[0]}", name)


@lru_cache(maxsize=4096)
def _with_parts(name: str) -> str:
    parts = split_humps(name)
    return name if parts == name else f"{name} {parts}"


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Cut a text at natural breaks, and yield each piece with its offset.

    Pieces are ranked on their own, so that words count only where they stand near each other, and so that one line of
    a huge result can be found as well as a short message.
    """
    start = 0
    while len(text) - start > PASSAGE:
        breaks = (text.rfind(mark, start + PASSAGE // 2, start + PASSAGE) + 1 for mark in _BREAKS)
        end = next(filter(None, breaks), start + PASSAGE)
        yield start, text[start:end]
        start = end
    yield start, text[start:]

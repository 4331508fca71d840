"""Finds credentials in a text by Kingfisher's rules, and puts a mask in their place.

The rules take long to load, so a text is first sieved for words that look random and for passwords in URLs. Most texts
have neither. Only Kingfisher's scanner is used, which stays offline: no credential is ever tried out.
"""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from string import ascii_letters, digits
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

MASK_PREFIX = "[masked: "

_RUN = b"x" * 20
"""A credential has at least so many letters, digits, hyphens and underscores in a row."""
_WORD_BYTES = bytes(ord("x" if chr(byte) in f"{ascii_letters}{digits}-_" else " ") for byte in range(256))
_ASCII = bytes(byte if 0 < byte < 128 else ord(" ") for byte in range(256))
"""The rules expect a space around a credential, which Chinese does not have."""
_RANDOM = re.compile(rb"[0-9][A-Za-z]{1,30}[0-9]+[A-Za-z]|[A-Z0-9]{20}")
_UNBROKEN = re.compile(rb"[A-Za-z0-9]{16,}")
_SYLLABLES = re.compile(rb"[A-Z]?[a-z]{3,}")
_LAST_WORD = re.compile(r"(?<![\w-])[\w-]{12,}(?=…?$)|(?<=://)[^\s:/@]*:(?!\d+(?:/|$))[^\s/@]+$", re.ASCII)
_HASH_OR_ID = re.compile(rb"[0-9a-fA-F-]+|.*[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}.*")
_CALLED_SECRET = re.compile(rb"(?i)(?:key|token|secret|password)[\\\"' ]*[:=][\\\"' ]*$")
_ID_FIELDS = (b'id":"', b'Id":"')
_URL_PASSWORD = re.compile(rb"://[^\s:/@]*:[^\s/@]+@")
_BODY_OF_A_BLOCK = re.compile(r"[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=\r?\n|\\n)")
_PUNCTUATION = re.compile(rb"[,)\]}>*!?]|\.(?!\w)|\\[nrt]")
_DEEPSEEK_KEY = re.compile(r"sk-(?:(?<![A-Za-z]sk-)|(?<=\\[nrt]sk-))[0-9a-f]{32}(?![A-Za-z0-9])")
"""Every user of DSH has one, and Kingfisher's rule passes over one in 200 as not random enough."""
_JUDGED_BYTES = 200
_loading = threading.Lock()


def may_hold_credentials(data: bytes) -> bool:
    """Tell quickly whether some UTF-8, plain or JSON, is worth masking."""
    return any(_suspects(data))


def mask(text: str) -> str:
    """Put a mask that names its kind in the place of each credential. All else stays, line ends included."""
    text = _DEEPSEEK_KEY.sub(f"{MASK_PREFIX}deepseek-api-key]", text)
    data = text.encode(errors="surrogatepass")
    if not (suspects := list(_suspects(data))):
        return text
    data = data.translate(_ASCII)
    # Many rules overlook a word beside a comma, a bracket or an escape, so they also get it without that, and alone.
    found = _scan(b"\n\n".join([data, _PUNCTUATION.sub(b" ", data), *{data[a:b] for a, b in suspects}, b""]))
    for secret in sorted(found, key=len, reverse=True):
        text = _replace(text, secret, f"{MASK_PREFIX}{found[secret]}]")
    return text


def mask_cut_end(text: str) -> str:
    """Mask the last word of a text that was cut before we got it, if it could be the start of a credential."""
    last = _LAST_WORD.search(text)
    is_suspect = last and (":" in last[0] or _looks_random(last[0].encode()))
    return _LAST_WORD.sub(f"{MASK_PREFIX}possible credential]", text) if is_suspect else text


def _suspects(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each word that could be a credential."""
    words = data.translate(_WORD_BYTES)
    end = 0
    while (start := words.find(_RUN, end)) >= 0:
        end = words.find(b" ", start) % (len(words) + 1)
        if not data.endswith(_ID_FIELDS, 0, start) and (
            _looks_random(data[start : min(end, start + _JUDGED_BYTES)])
            or _CALLED_SECRET.search(data, max(start - 20, 0), start)
        ):
            yield start, end
    if b"@" in data:
        yield from (match.span() for match in _URL_PASSWORD.finditer(data))


@lru_cache(maxsize=4096)
def _looks_random(word: bytes) -> bool:
    """Tell a word that mixes digits with letters, or the cases more than a name in code does."""
    mixes_cases = any(len(_SYLLABLES.sub(b"", run)) > 0.4 * len(run) for run in _UNBROKEN.findall(word))
    return bool(mixes_cases or _RANDOM.search(word)) and not _HASH_OR_ID.fullmatch(word)


def _scan(data: bytes) -> dict[str, str]:
    """Return the kind of each credential, by its text."""
    with _loading:
        scanner = _scanner()
    findings = sorted(scanner.scan(data), key=lambda finding: "generic" not in finding.rule_id)
    return {each.secret: each.rule_id.rpartition(".")[2].rpartition("/")[2] for each in findings}


@cache
def _scanner() -> "Scanner":
    scanner: Scanner = import_module("kingfisher_sdk").Scanner(base64=False)
    return scanner


def _replace(text: str, secret: str, masked: str) -> str:
    """Mask one credential. A block, such as a private key, is masked line by line, so that line numbers stay true."""
    if "\n" in secret or "\\n" in secret:
        return text.replace(secret, _BODY_OF_A_BLOCK.sub(masked, secret))
    return text.replace(secret, masked)

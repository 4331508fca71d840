"""A token count for DeepSeek's V4 tokenizer, with no vocabulary.

Whether a token starts at a character depends mostly on its kind and the kind before it: rarely inside a word, nearly
always where a digit meets a letter. So each pair of kinds has a price, and a text costs the sum over its neighbours.
Every pass runs in C, because this is called on each tool result.
"""

import re
import string
from binascii import unhexlify

from dsh_hooks.measure.tokens.weights import COMMON_HAN, EXTRA_PRICES, PAIR_PRICES

KINDS = {
    "vowel": b"aeiou",
    "common consonant": b"cdfghlmnprsty",
    "rare consonant": b"bjkqvwxz",
    "capital": string.ascii_uppercase.encode(),
    "digit": string.digits.encode(),
    "blank": b" \t",
    "line end": b"\r\n",
    "quote": b'"',
    "joiner": b"_-./",
    "separator": b",:;",
    "accented, Greek, Cyrillic, Arabic": bytes(range(0xC2, 0xE0)),
    "symbol, emoji": b"\xe2\xf0",
    "Han": bytes(range(0xE4, 0xEA)),
    "kana, full-width punctuation": b"\xe3\xef",
    "Hangul, Indic, Thai": b"\xe0\xe1\xea\xeb\xec\xed\xee",
    "anything else": bytes(range(256)),
}
"""A character is of the first kind that lists its first byte in UTF-8. There are 16, so that a pair fits in a byte."""

_DIGIT_OF = dict(zip(KINDS, b"0123456789abcdef", strict=True))
_KIND_OF = bytes(next(_DIGIT_OF[kind] for kind in KINDS if byte in KINDS[kind]) for byte in range(256))
_LATER_BYTES = bytes(range(0x80, 0xC0))
_CONTROLS = bytes([*range(9), *range(14, 32)])
_COMMON_HAN_RUN = re.compile(f"[{COMMON_HAN}]+")


def estimate(text: str) -> int:
    """Estimate the tokens in a text. Only the empty text has none."""
    pairs, extras = features(text)
    hundredths = sum(pairs.translate(PAIR_PRICES)) + sum(map(int.__mul__, extras, EXTRA_PRICES))
    return max(round(hundredths / 100), bool(text))


def features(text: str) -> tuple[bytes, tuple[int, ...]]:
    """Return a byte for each character, naming its kind and the one before it, and the counts for `EXTRA_PRICES`."""
    firsts = ("\n" + text).encode(errors="surrogatepass").translate(None, _LATER_BYTES)
    kinds = firsts.translate(_KIND_OF)
    # Kinds are spelt as hex digits, so decoding packs two into a byte: once from the even places, once from the odd.
    pairs = b"".join(unhexlify(run[: len(run) & ~1]) for run in (kinds, kinds[1:]))
    han = kinds.count(_DIGIT_OF["Han"])
    return pairs, (
        kinds.count(bytes([_DIGIT_OF["digit"]]) * 3),
        firsts.count(0xF0),
        len(firsts) - len(firsts.translate(None, _CONTROLS)),
        han and han - len(text) + len(_COMMON_HAN_RUN.sub("", text)),
    )

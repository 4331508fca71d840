"""A token count for DeepSeek's V4 tokenizer from the kinds of character in a text."""

import math


def estimate(text: str) -> int:
    narrow = len(text.encode("ascii", "ignore"))
    return math.ceil(narrow * 0.27 + (len(text) - narrow) * 0.6)

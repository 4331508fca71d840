"""Text in both of the languages that a model may be addressed in."""

from typing import Literal, NamedTuple

__all__ = ["Language", "Text"]

Language = Literal["en", "zh"]


class Text(NamedTuple):
    """One template in both languages. Values are inserted as they are: braces in them are never expanded."""

    en: str
    zh: str

    def __call__(self, language: Language, /, **values: object) -> str:
        return (self.zh if language == "zh" else self.en).format(**values)

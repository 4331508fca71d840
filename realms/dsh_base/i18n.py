"""Text in both of the languages that a model may be addressed in."""

from typing import Literal, NamedTuple, Self

__all__ = ["Language", "Phrase", "Text", "translate"]

Language = Literal["en", "zh"]


class Phrase(str):
    """An English sentence that carries its Chinese with it, for code that does not know who will read it.

    Raise `Refusal(text.fill(...))`, or collect warnings so. Pass it through `translate` before it is shown or stored.
    """

    zh: str

    def __new__(cls, en: str, zh: str = "") -> Self:
        """Make a phrase. Without `zh`, it reads the same in both languages."""
        phrase = super().__new__(cls, en)
        phrase.zh = zh or en
        return phrase


class Text(NamedTuple):
    """One template in both languages. Values are inserted as they are: braces in them are never expanded."""

    en: str
    zh: str

    def __call__(self, language: Language, /, **values: object) -> str:
        """Fill in the template of one language. A value that is a `Phrase`, or an error made of one, is translated."""
        values |= {key: translate(value, language) for key, value in values.items() if isinstance(value, _WORDS)}
        return (self.zh if language == "zh" else self.en).format(**values)

    def fill(self, /, **values: object) -> Phrase:
        """Fill in both templates, and leave the choice of language to whoever shows the result."""
        return Phrase(self("en", **values), self("zh", **values))


_WORDS = (Phrase, BaseException)


def phrase_of(error: BaseException) -> Phrase:
    """Return the message of an error as a `Phrase`, which keeps its Chinese if it has any."""
    return Text("{error}", "{error}").fill(error=error)


def translate(words: str | BaseException, language: Language) -> str:
    """Return a `Phrase`, or the message of an error raised with one, in a language. Other text stays as it is."""
    if isinstance(words, BaseException) and len(words.args) == 1 and isinstance(words.args[0], Phrase):
        words = words.args[0]
    return words.zh if language == "zh" and isinstance(words, Phrase) else str(words)

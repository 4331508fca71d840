"""How other people's text, and the calls that fetch more of it, are written into what the model reads."""

import json
from collections.abc import Iterable
from itertools import count


def unused_mark(quoted: Iterable[str]) -> str:
    """Quoted text stays unchanged, so the labels give way: a tool's output cannot pose as a line about the user."""
    whole = "\n".join(quoted)
    return next(mark for number in count() if (mark := f"§{number or ''}") not in whole)


def quote(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def spell_call(tool: str, **arguments: object) -> str:
    """An exact call. Arguments that are None are left out."""
    return f"{tool} {quote({key: value for key, value in arguments.items() if value is not None})}"

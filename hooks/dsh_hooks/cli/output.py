"""What the commands print. Everything goes through here, so that no control character reaches a terminal raw."""

import json
import re
import sys

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, direction overrides and lone surrogates. Tabs and line feeds stay."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    print(printable(text))


def complain(text: str) -> None:
    print(f"dsh-hooks: {printable(text)}", file=sys.stderr)


def say_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2)
    print(_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))

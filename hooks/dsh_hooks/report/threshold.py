"""Where a stored session would compact.

A transcript logs each request's window, but not the engine's settings. A budget line of ours names the true point.
Without one it is inferred from DSH's default rule.
"""

import re
from typing import Any, get_args

from dsh_hooks.budget import texts
from dsh_hooks.meter.threshold import threshold_of
from dsh_realms import Engine, Language, Limit, Model

_STATED = re.compile(
    "|".join(
        re.escape(text(language, point="@")).replace("@", r"(\d{1,3}(?:,\d{3}){0,4})")
        for text in (texts.UNTIL_COMPACTION, texts.UNTIL_FULL)
        for language in get_args(Language)
    )
)


class LoggedThreshold:
    def __init__(self) -> None:
        self.model: str | None = None
        self.window: int | None = None
        self.point: int | None = None
        self.inferred = False
        self._max_tokens = 0
        self._widest: dict[str | None, int] = {}
        self._stated: int | None = None
        self._settled: object = None

    def take_header(self, config: dict[str, Any]) -> None:
        self.model, self._max_tokens = _name(config), _count(config.get("maxTokens"))

    def take_context(self, context: dict[str, Any]) -> None:
        self.model, self.window = _name(context), _count(context.get("contextWindow")) or None
        self._widest[self.model] = max(self.window or 0, self._widest.get(self.model, 0))

    def take_budget_line(self, text: str) -> None:
        if match := _STATED.search(text):
            self._stated = int(match[match.lastindex or 0].replace(",", "")) or None

    def settle(self) -> int | None:
        """The point for a request, once all that leads up to it is taken. A line holds until a setting changes."""
        settings = (self.model, self.window, self._max_tokens)
        if self._stated:
            self.point, self.inferred = self._stated, False
        elif settings != self._settled:
            self.point, self.inferred = self._infer(), self.window is not None
        self._stated, self._settled = None, settings
        return self.point

    def _infer(self) -> int | None:
        """A window counts as narrowed if the same model has had a larger one."""
        if self.window is None:
            return None
        base = self._widest.get(self.model, self.window)
        model, limit = Model("", "", base, self._max_tokens), Limit(self.window, self._max_tokens)
        usual = threshold_of(model, Engine(), limit)
        # Where DSH's default headroom does not fit in the window, whoever ran the session had lowered it.
        return (usual if usual.host_point else threshold_of(model, Engine(headroom_tokens=0), limit)).point


def _count(value: object) -> int:
    return value if type(value) is int and 0 < value < 2**53 else 0


def _name(data: dict[str, Any]) -> str | None:
    return name[:200] if isinstance(name := data.get("model"), str) else None

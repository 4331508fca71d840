"""Finds the size at which a stored session would compact.

A transcript logs each request's window, but not the engine's settings. Our budget lines record the true threshold.
Without one it is inferred from DSH's default rule.
"""

from dsh_base import Engine, Limit, Model
from dsh_hooks.measure import threshold_of
from dsh_hooks.transcripts import Item, RequestContext, RequestHeader, UserMessage, recorded_threshold


class LoggedThreshold:
    """Follows the model, the window and the threshold through a transcript."""

    def __init__(self) -> None:
        self.model: str | None = None
        self.window: int | None = None
        self.inferred = False
        self._tokens: int | None = None
        self._max_tokens = 0
        self._widest: dict[str | None, int] = {}
        self._recorded: int | None = None
        self._settings: object = None

    def add(self, item: Item) -> None:
        """Take in the next item."""
        if isinstance(item, RequestHeader):
            self.model = item.model[:200] or None
            self._max_tokens = _plausible(item.max_tokens)
        elif isinstance(item, RequestContext):
            self.model = item.model[:200] or None
            self.window = _plausible(item.window) or None
            self._widest[self.model] = max(self.window or 0, self._widest.get(self.model, 0))
        elif isinstance(item, UserMessage):
            self._recorded = recorded_threshold(item) or self._recorded

    def for_next_request(self) -> int | None:
        """Return the threshold after the items so far. A recorded one holds until the model or its window changes."""
        settings = (self.model, self.window, self._max_tokens)
        if self._recorded or settings != self._settings:
            self._tokens = self._recorded or self._infer()
            self.inferred = not self._recorded and self.window is not None
        self._recorded = None
        self._settings = settings
        return self._tokens

    def _infer(self) -> int | None:
        """Apply DSH's default rule. A window counts as narrowed if the same model has had a larger one."""
        if self.window is None:
            return None
        model = Model("", "", self._widest.get(self.model, self.window), self._max_tokens)
        limit = Limit(self.window, self._max_tokens)
        usual = threshold_of(model, Engine(), limit)
        # Where DSH's default headroom does not fit in the window, whoever ran the session had lowered it.
        return (usual if usual.host_point else threshold_of(model, Engine(headroom_tokens=0), limit)).tokens


def _plausible(count: int) -> int:
    return count if 0 < count < 2**53 else 0

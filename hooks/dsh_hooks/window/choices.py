"""Which windows a session may choose, and what a choice means for its requests."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dsh_base import ACCEPTS_SIZE, Flags, HookConfig, Limit, Refusal, parse_size, show_size, state_dir
from dsh_hooks.window import texts

_Window = Annotated[int, Meta(ge=1024), ACCEPTS_SIZE]
_DEFAULT_WORDS = ("default", "默认")
_FULL_WORDS = ("full", "完整")

FULL = 2**40
"""The choice of the model's full window over a configured default. No model is this large, so it narrows none."""


class WindowConfig(HookConfig):
    """The settings under `[hooks.window]`. docs/window.md describes each."""

    presets: Annotated[tuple[_Window, ...], Meta(max_length=32)] = (307_200,)
    completion_ratio: Annotated[float, Meta(gt=0, le=1)] = 0.25
    headroom_tokens: Annotated[int, Meta(ge=0), ACCEPTS_SIZE] = 65_536
    minimum_window: _Window = 131_072
    default: Annotated[int, Meta(ge=0), ACCEPTS_SIZE] = 0
    remember: bool = True

    def __post_init__(self) -> None:
        if self.default and not self.allows(self.default):
            raise ValueError(texts.DEFAULT_TOO_SMALL.fill(size=self.default, least=self.minimum_window))

    def allows(self, size: int) -> bool:
        """Tell whether a size is not too small. A minimum of 128K also allows 128,000, as providers write that size."""
        kilos, rest = divmod(self.minimum_window, 1024)
        return size >= self.minimum_window or (size == kilos * 1000 and not rest)


def window_flags(home: Path) -> Flags:
    """Return the flags by which another process asks for a window, such as `{"ts": ..., "window": "300K"}`.

    The size stays as it was typed, because what `1M` means depends on the model.
    """
    return Flags(state_dir(home) / "window")


def limit_for(window: int, config: WindowConfig, *, chosen: bool = True) -> Limit:
    """Work out the cap on a reply in a window of this size, and return both as a limit for the host."""
    headroom = min(config.headroom_tokens, window // 2)
    return Limit(window, max(min(int(window * config.completion_ratio), window - headroom), 1), chosen)


def means_default(typed: object) -> bool:
    """Return whether what was typed or sent asks to clear the session's choice."""
    return typed is None or str(typed).strip().casefold() in _DEFAULT_WORDS


def means_full(typed: object) -> bool:
    """Return whether what was typed or sent asks for the model's full window."""
    return str(typed).strip().casefold() in _FULL_WORDS


class Choices(Struct, frozen=True):
    """The windows open to one session on one model."""

    config: WindowConfig
    base: int | None
    """The model's own window, if the host knows it."""
    override: int | None = None
    """The window that was chosen for the session, which may be `FULL`."""

    @property
    def default(self) -> int | None:
        """The configured default, if it is smaller than this model's window."""
        return self.config.default if 0 < self.config.default < (self.base or 0) else None

    @property
    def presets(self) -> list[int]:
        """The configured sizes that this model can be narrowed to, the smallest first."""
        return sorted({size for size in self.config.presets if self.config.allows(size) and size < (self.base or 0)})

    @property
    def shown(self) -> list[int]:
        """Every size that the user can see."""
        return [size for size in (self.base, self.default, *self.presets, self.override) if size and size != FULL]

    def label(self, size: int) -> str:
        """Return a short label that gives this size when it is typed in again."""
        short = show_size(size)
        return short if self.parse(short) == size else f"{size:,}"

    def spell(self, size: int) -> str:
        """Spell a size as `300K (307,200)`, since K is 1,024 here and 1,000 in DSH's own meter."""
        label = self.label(size)
        return label if label == f"{size:,}" else f"{label} ({size:,})"

    def parse(self, typed: object) -> int:
        """Read a size as it was typed or sent. Raises `Refusal` if it is none."""
        try:
            return parse_size(str(typed), [self.base or 0])
        except Refusal:
            raise Refusal(texts.NOT_A_SIZE.fill(typed=repr(str(typed)[:40]))) from None

    def choose(self, typed: object) -> int | None:
        """Return the override that was asked for, or None for the default. Raises `Refusal` if it is not allowed."""
        if means_default(typed):
            return None
        size = self.base if means_full(typed) else self.parse(typed)
        if size is None or self.base is None:
            raise Refusal(texts.UNKNOWN_BASE.fill())
        if size == (self.default or self.base):
            return None
        if size == self.base:
            return FULL
        least = self.config.minimum_window
        if not (self.config.allows(size) and size < self.base):
            text = texts.OUT_OF_RANGE if least < self.base else texts.NO_ROOM
            raise Refusal(text.fill(size=self.spell(size), least=self.spell(least), base=self.spell(self.base)))
        return size

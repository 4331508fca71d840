"""Which windows a session may choose, and what a choice means for its requests."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dsh_hooks.window import texts
from dsh_realms import ACCEPTS_SIZE, Flags, HookConfig, Language, Limit, Refusal, parse_size, show_size, state_dir

_Window = Annotated[int, Meta(ge=1024), ACCEPTS_SIZE]
_DEFAULT_WORDS = ("default", "默认")


class WindowConfig(HookConfig):
    presets: Annotated[tuple[_Window, ...], Meta(max_length=32)] = (307_200,)
    completion_ratio: Annotated[float, Meta(gt=0, le=1)] = 0.25
    headroom_tokens: Annotated[int, Meta(ge=0), ACCEPTS_SIZE] = 65_536
    minimum_window: _Window = 131_072


def window_flags(home: Path) -> Flags:
    """A flag is `{"ts": ..., "window": "300K"}`. The size stays as typed: what `1M` means depends on the model."""
    return Flags(state_dir(home) / "window")


def limit_for(window: int, config: WindowConfig) -> Limit:
    headroom = min(config.headroom_tokens, window // 2)
    return Limit(window, max(min(int(window * config.completion_ratio), window - headroom), 1))


def means_default(typed: object) -> bool:
    return typed is None or (isinstance(typed, str) and typed.strip().casefold() in _DEFAULT_WORDS)


class Choices(Struct, frozen=True):
    """The windows open to one session on one model."""

    config: WindowConfig
    base: int | None
    """The model's own window, if the host knows it."""
    override: int | None = None

    @property
    def presets(self) -> list[int]:
        return sorted({size for size in self.config.presets if self.config.minimum_window <= size < (self.base or 0)})

    @property
    def shown(self) -> list[int]:
        """Every size that the user can see. Where two would have one label, the earlier gets it."""
        return [size for size in (self.base, *self.presets, self.override) if size]

    def label(self, size: int) -> str:
        """A label that, typed in again, gives this size."""
        short = show_size(size)
        return short if parse_size(short, [*self.shown, size]) == size else f"{size:,}"

    def choose(self, typed: object, language: Language = "en") -> int | None:
        """The override that a size asks for: None for the default, by name or by size. Anything else is refused."""
        if means_default(typed):
            return None
        try:
            size = parse_size(str(typed), self.shown)
        except Refusal:
            raise Refusal(texts.NOT_A_SIZE(language, typed=repr(str(typed)[:40]))) from None
        if self.base is None:
            raise Refusal(texts.UNKNOWN_BASE(language))
        if size == self.base:
            return None
        least, most = self.config.minimum_window, self.base
        if least >= most:
            raise Refusal(texts.NO_ROOM(language, base=self.spell(most), least=self.spell(least)))
        if not least <= size < most:
            sizes = {"size": self.spell(size), "least": self.spell(least), "most": self.spell(most)}
            raise Refusal(texts.OUT_OF_RANGE(language, **sizes))
        return size

    def spell(self, size: int) -> str:
        """`300K (307,200)`, since K is 1,024 here and 1,000 in DSH's own meter."""
        label, exact = self.label(size), f"{size:,}"
        return exact if label == exact else f"{label} ({exact})"

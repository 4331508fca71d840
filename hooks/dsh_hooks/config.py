"""The settings that are read by more than their own hook. docs/configuration.md describes each key."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from dsh_base import HookConfig, configured_path

C = TypeVar("C", bound=HookConfig)

MAX_HITS = 50


class BudgetConfig(HookConfig):
    """`[hooks.budget]`: when the model gets a budget line, and when it is reminded."""

    inject_budget_line: bool = True
    reminder_remaining_pct: Annotated[float, Meta(ge=0, lt=100)] = 30
    """Remind the model when this percentage of the compaction threshold is still free."""
    budget_line_every: Literal["band", "step"] = "band"

    def __post_init__(self) -> None:
        if 0 < (pct := self.reminder_remaining_pct) < 1:
            raise ValueError(
                f"reminderRemainingPct is a percentage: for {pct * 100:g}% write {pct * 100:g}, not {pct}."
            )


class HistoryConfig(HookConfig):
    """`[hooks.history]`: how many hits a search gives, and which sessions the model may search."""

    max_search_hits: Annotated[int, Meta(ge=1, le=MAX_HITS)] = 20
    scope: Literal["workspace", "all"] = "workspace"


class NotesConfig(HookConfig):
    """`[hooks.notes]`: where notes are kept."""

    notes_dir: str = ""

    def folder(self, home: Path) -> Path:
        """Return the folder that holds the notes files."""
        return configured_path(home, self.notes_dir.strip() or "notes")


class RolloverConfig(HookConfig):
    """`[hooks.rollover]`: how long a request for a new window may wait, and what that window opens with."""

    stale_after_seconds: Annotated[float, Meta(gt=0)] = 90
    expire_after_seconds: Annotated[float, Meta(gt=0)] = 600
    mode: Literal["auto", "notes", "summary"] = "auto"
    brief_max_chars: Annotated[int, Meta(ge=2_000, le=100_000)] | None = None


def or_default(config: HookConfig | None, cls: type[C]) -> C:
    """Return what `ctx.config_of` gave as its own class, or that class's defaults if the suite lacks the hook."""
    return config if isinstance(config, cls) else cls()

"""The settings of the hooks that other hooks, or the command line, read too."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from dsh_realms import HookConfig, configured_path

C = TypeVar("C", bound=HookConfig)

MAX_HITS = 50


class BudgetConfig(HookConfig):
    inject_budget_line: bool = True
    reminder_remaining_pct: Annotated[float, Meta(ge=0, lt=100)] = 30
    budget_line_every: Literal["band", "step"] = "band"

    def __post_init__(self) -> None:
        if 0 < (pct := self.reminder_remaining_pct) < 1:
            raise ValueError(
                f"reminderRemainingPct is a percentage: for {pct * 100:g}% write {pct * 100:g}, not {pct}."
            )


class HistoryConfig(HookConfig):
    max_search_hits: Annotated[int, Meta(ge=1, le=MAX_HITS)] = 20
    scope: Literal["workspace", "all"] = "workspace"


class NotesConfig(HookConfig):
    notes_dir: str = ""

    def folder(self, home: Path) -> Path:
        """Return the folder that holds the notes files."""
        return configured_path(home, self.notes_dir.strip() or "notes")


class RolloverConfig(HookConfig):
    stale_after_seconds: Annotated[float, Meta(gt=0)] = 90
    expire_after_seconds: Annotated[float, Meta(gt=0)] = 600
    mode: Literal["auto", "notes", "summary"] = "auto"
    brief_max_chars: Annotated[int, Meta(ge=2_000, le=100_000)] = 12_000


def or_default(config: HookConfig | None, cls: type[C]) -> C:
    """Types what `ctx.config_of` gives. A suite without that hook gets its defaults."""
    return config if isinstance(config, cls) else cls()

"""Describes a session's window: as JSON for programs, as the picker's menu, and as the reply to `/window`."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from dsh_hooks.measure import Threshold
from dsh_hooks.window import texts
from dsh_hooks.window.choices import FULL, Choices
from dsh_realms import Engine, Language, Session, Text, translate


class WindowStatus(Struct, frozen=True):
    """A session's window as it holds for the next request."""

    session: Session
    choices: Choices
    threshold: Threshold
    refused: str | None
    """Why the session's latest flag was refused, or what kept its choice from being remembered."""
    used: int = 0
    """The tokens that the session holds, where they are known."""

    def state(self, language: Language) -> dict[str, Any]:
        """Return what the routes answer. docs/window.md describes each key."""
        threshold = self.threshold
        is_ours = threshold.compacts and threshold.cause != "host"
        rule = Engine(threshold_ratio=1, headroom_tokens=0) if is_ours else self.session.engine or Engine()
        return {
            "sessionId": self.session.id,
            "base": threshold.base,
            "override": threshold.base if self.choices.override == FULL else self.choices.override,
            **({"default": self.choices.config.default} if self.choices.config.default else {}),
            "effective": threshold.window,
            "presets": self.choices.presets,
            "compaction": {
                "mode": "window" if is_ours else "official",
                "ratio": rule.threshold_ratio,
                "headroom": rule.headroom_tokens,
                "reserved": threshold.max_tokens,
                "threshold": threshold.tokens if threshold.compacts else None,
            },
            "labels": {str(size): self.choices.label(size) for size in self.choices.shown},
            "refused": self.refused and translate(self.refused, language),
        }

    def menu(self, language: Language) -> dict[str, Any] | None:
        """Return the picker's words and entries, or None while the model's window is unknown.

        An entry's `id` is what the picker sends back as the window.
        """
        choices = self.choices
        if not (choices.base and self.threshold.window):
            return None
        entries = {"default": texts.FOLLOW_MODEL(language)}
        if choices.default:
            entries["default"] = texts.CONFIGURED_ENTRY(language, size=choices.label(choices.default))
        if choices.default or choices.override == FULL:
            entries["full"] = texts.FULL_ENTRY(language, size=choices.label(choices.base))
        sizes = {*self._other_presets(), choices.override or FULL} - {FULL}
        for size in sorted(sizes, reverse=True):
            label = choices.label(size)
            entries[str(size)] = texts.LARGER(language, size=label) if size > choices.base else label
        current = choices.label(self.threshold.window)
        return {
            "title": texts.TITLE(language),
            "size": current,
            "name": texts.CURRENT(language, size=current),
            "entries": [self._entry(key, label, language) for key, label in entries.items()],
            "selected": "full" if choices.override == FULL else str(choices.override or "default"),
            "selectedWord": texts.SELECTED(language),
            "remark": self.threshold.compacts and texts.COMPACTS_AT(language, point=self.threshold.tokens),
            "warnings": [translate(each, language) for each in (*self._urgent(), *self._warnings())],
            "failed": texts.UNCHANGED(language),
        }

    def _entry(self, key: str, label: str, language: Language) -> dict[str, Any]:
        """Describe one entry of the menu. `size` is the window that it stands for."""
        size = int(key) if key.isdigit() else self.choices.default if key == "default" else None
        is_outgrown = size and self.session.engine and size <= self.used
        warning = texts.OPENS_A_WINDOW(language) if is_outgrown else ""
        return {"id": key, "label": label, "size": size or "full", "warning": warning}

    def _urgent(self) -> Iterator[str]:
        """Yield the warning that the window is smaller than what the session holds, if it is."""
        if self.threshold.narrowed and self.threshold.compacts and self.used >= (self.threshold.tokens or 0):
            yield texts.HOLDS_MORE.fill(used=self.used)

    def _warnings(self) -> Iterator[str]:
        """Yield a phrase for each thing that is not as the person may expect."""
        choices, config = self.choices, self.choices.config
        if not config.remember:
            yield texts.UNTIL_RESTART.fill()
        dropped = {*config.presets} - {*choices.presets, choices.base}
        reasons = {
            texts.DEFAULT_TOO_LARGE: [config.default] * (config.default > (choices.base or 0)),
            texts.PRESET_TOO_SMALL: [size for size in dropped if not config.allows(size)],
            texts.PRESET_TOO_LARGE: [size for size in dropped if config.allows(size)],
        }
        for text, sizes in reasons.items():
            for size in sorted(sizes):
                yield text.fill(size=choices.label(size), least=choices.label(config.minimum_window))
        if self.refused:
            yield self.refused

    def describe(self, language: Language, *, changed: bool) -> str:
        """Write the reply to `/window`. DSH shows its first line and folds the rest away."""
        choices = self.choices
        threshold = self.threshold
        if threshold.base is None:
            return texts.UNKNOWN(language)
        sizes = {"base": threshold.base, "window": choices.override or choices.default, "default": choices.default}
        point = texts.COMPACTS[threshold.cause] if threshold.compacts else texts.FULL_AT
        offered = [*map(choices.label, self._other_presets()), "default", *(["full"] if choices.default else [])]
        commands = ", ".join(f"/window {each}" for each in offered)
        headline = self._headline()(language, **{name: choices.spell(size) for name, size in sizes.items() if size})
        lines = [
            " ".join([headline, *(translate(each, language) for each in self._urgent())]),
            point(language, point=threshold.tokens),
            threshold.max_tokens and texts.REPLIES(language, tokens=threshold.max_tokens),
            texts.FROM_NEXT(language) if changed else texts.USAGE(language, commands=commands),
            *self._warnings(),
        ]
        return "\n".join(translate(line, language) for line in lines if isinstance(line, str))

    def _headline(self) -> Text:
        """Pick the sentence that says which window holds, and why."""
        choices = self.choices
        if self.threshold.narrowed:
            return texts.CONFIGURED if not choices.override else texts.CHOSEN if choices.default else texts.NARROWED
        if choices.override not in (None, FULL):
            return texts.OUTSIZED
        return texts.WHOLE if choices.default else texts.DEFAULT

    def _other_presets(self) -> list[int]:
        return [size for size in self.choices.presets if size != self.choices.default]

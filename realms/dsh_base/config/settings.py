"""Where `config.toml` is, its top-level settings, and the base class of each hook's settings."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from dsh_base.config import texts
from dsh_base.errors import ConfigError
from dsh_base.i18n import Language
from dsh_base.storage.paths import state_dir

MAX_CONFIG_BYTES = 1 << 20


class HookConfig(Struct, kw_only=True, rename="camel"):
    """Subclass this as `Config` in a hook module. A field `max_hits` is the key `maxHits` of the hook's table."""

    enabled: bool = True
    required: bool = True
    """Whether the tool calls that the hook listens to must fail while it does not work."""


class Settings(Struct, kw_only=True, rename="camel"):
    """The keys above the first table. Every hook can read them."""

    enabled: bool = True
    tool_prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,48}$")] = "context_"
    language: Literal["auto", "en", "zh"] = "auto"
    """Ask `ctx.language` for the language of a session."""
    tokenizer: str = ""
    trace: str = ""
    hook_timeout_seconds: Annotated[float, Meta(gt=0, le=30)] = 3.0
    prices: dict[str, Any] = {}
    """Checked only by whoever reads it, so that a wrong price never stops a hook."""
    hooks: dict[str, Any] = {}
    realms: dict[str, Any] = {}

    @property
    def shared_language(self) -> Language:
        """The language of what all sessions share, such as the descriptions of tools."""
        return "zh" if self.language == "zh" else "en"


def config_path(home: Path) -> Path:
    """Return where a home keeps its `config.toml`."""
    return state_dir(home) / "config.toml"


def configured_path(home: Path, value: str) -> Path:
    """Resolve a path that a setting gives. A relative one starts at the config's folder, not at DSH's workspace."""
    return state_dir(home) / os.path.expanduser(value.strip())  # noqa: PTH111 - it never raises


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, or raise a `ConfigError` that shows the line of a syntax error."""
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise ConfigError(texts.TOO_LARGE.fill(path=path, limit=MAX_CONFIG_BYTES))
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise ConfigError(texts.NOT_UTF8.fill(path=path)) from None
    except RecursionError:
        raise ConfigError(texts.TOO_DEEP.fill(path=path)) from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        raise ConfigError(texts.NOT_TOML.fill(path=path, cause=error, line=repr(line.strip()[:120]))) from None

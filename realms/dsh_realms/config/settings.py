"""`config.toml`: the top-level settings, and the base of each hook's own."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from dsh_realms.errors import ConfigError
from dsh_realms.i18n import Language
from dsh_realms.storage.paths import state_dir

MAX_CONFIG_BYTES = 1 << 20


class HookConfig(Struct, kw_only=True, rename="camel"):
    """Subclass this as `Config` in a hook module. A field `max_hits` is the key `maxHits` of the hook's table."""

    enabled: bool = True


class Settings(HookConfig, kw_only=True):
    """The keys above the first table. Every hook can read them."""

    tool_prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,48}$")] = "context_"
    language: Language = "en"
    tokenizer: str = ""
    trace: str = ""
    hook_timeout_seconds: Annotated[float, Meta(gt=0, le=30)] = 3.0
    hooks: dict[str, Any] = {}
    realms: dict[str, Any] = {}


def config_path(home: Path) -> Path:
    return state_dir(home) / "config.toml"


def configured_path(home: Path, value: str) -> Path:
    """A relative path in a setting starts at the config's folder, never at whichever workspace DSH runs in."""
    return state_dir(home) / Path(value.strip()).expanduser()


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables. A syntax error is shown with its line."""
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise ConfigError(f"{path} is larger than the limit of {MAX_CONFIG_BYTES:,} bytes.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        raise ConfigError(
            f"{path} is not valid TOML: {error}: {line.strip()[:120]!r}. Text and sizes go in straight quotes "
            "(\"300K\", 'C:\\notes'); true and false are in lower case."
        ) from None

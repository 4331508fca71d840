"""Sets up what every profile needs in order to run against a scripted model and reach no outside host."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from dsh_base.errors import Refusal
from dsh_realms.testing.model import ScriptedModel
from dsh_realms.testing.server import ModelServer

_ONLINE_ROWS = (
    "session-telemetry-otel",
    "deepseek-account",
    "llm-deepseek-account",
    "llm-pi-ai",
    "plugin-manager",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
)
_ONLINE_WEB_ROWS = (
    "desktop-product-telemetry",
    "product-analytics",
    "account-controller",
    "ui-settings-account",
    "ui-plugin-manager",
    "ui-settings-web-search",
)
_WEB_FLAGS = ("--no-open", "--port", "0")
_DEFAULT_MODEL = {
    "id": "deepseek-flash",
    "inputModalities": ["text", "image"],
    "systemPromptUpdate": "in-history",
    "toolUpdate": "addition-only",
}
"""The model of `headless` and `web`, less the window of its own that would win over the default one."""
_OPENAI_ROUTE = {"provider": "scripted", "model": "local"}


class Options(TypedDict, total=False):
    """Keyword arguments that every launcher takes."""

    rows: Sequence[Mapping[str, Any]]
    """Patch rows, applied last. `{"__jsExpr": "..."}` stands for a `!!js` value."""
    protocol: Literal["deepseek", "openai"]
    """With "openai", DSH reaches the model through `llm-pi-ai`, as it does a local one. Not on `sdk-minimal`."""
    window: int | None
    """The model's context window. DSH's default is 1,000,000, or 262,144 with "openai"."""
    max_tokens: int | None
    """The adapter's cap on a reply, which DSH also reserves out of the window."""
    compaction: Mapping[str, Any] | None
    """Config of the root `compaction-basic` row. The engines of `web` sit in presets, out of a patch's reach."""
    approvals: bool
    """Let DSH ask the user to approve a tool call. By default it refuses every call that needs approval."""
    env: Mapping[str, str] | None
    timeout: float
    """Seconds that a boot or a turn may take; 120 by default."""
    command: Sequence[str]
    """How to start DSH, if not the one that `deepseek-harness-sdk` brings."""


class Launch:
    """A model server, and the command line and environment that point DSH at it.

    Our rows go in by `--patch`, so the home's own `cordis.patch.yml` stays the user's.
    """

    def __init__(self, home: Path, workspace: Path, model: ScriptedModel, profile: str, options: Options) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
        command = options.get("command") or bundled_command()
        home.mkdir(parents=True, exist_ok=True)
        workspace.mkdir(parents=True, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory(prefix="dsh-rig-", ignore_cleanup_errors=True)
        patch = Path(self._scratch.name, "offline.patch.yml")
        self.server = ModelServer(model)
        patch.write_text(json.dumps(_rows(profile, options, self.server.url), default=os.fspath), encoding="utf-8")
        is_openai = options.get("protocol") == "openai"
        self.route = _OPENAI_ROUTE if is_openai else {"provider": "deepseek-official", "model": "deepseek-v4-flash"}
        """The model that an SDK client asks for."""
        self.timeout = options.get("timeout", 120)
        self.workspace = workspace
        self.argv = [*command, "--profile", profile, "--patch", str(patch), *(_WEB_FLAGS if profile == "web" else ())]
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "DEEPSEEK_"))},
            "DSH_HOME": str(home),
            "DSH_AGENTS_HOME": self._scratch.name,  # or the developer's own skills and instructions fill the prompt
            "DSH_PERMISSION_MODE": "danger-full-access",
            **(options.get("env") or {}),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DEEPSEEK_API_KEY": "scripted",
            "DEEPSEEK_BASE_URL": self.server.url,
        }

    def close(self) -> None:
        """Stop the model server and remove the patch file."""
        self.server.close()
        self._scratch.cleanup()


def bundled_command() -> Sequence[str]:
    """Return the command that starts the DSH of `deepseek-harness-sdk`. Raises `Refusal` if it is not installed."""
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args  # type: ignore[import-untyped]
    except ImportError:
        raise Refusal("DSH is not installed in this Python. Install dsh-hooks with its extra [dsh].") from None
    return list(resolve_bundled_launch_args())


def _rows(profile: str, options: Options, url: str) -> list[Mapping[str, Any]]:
    online = _ONLINE_ROWS + (_ONLINE_WEB_ROWS if profile == "web" else ())
    rows: list[Mapping[str, Any]] = [{"id": name, "disabled": True} for name in online]
    rows += _openai_rows(options, url) if options.get("protocol") == "openai" else _deepseek_rows(options)
    if compaction := options.get("compaction"):
        rows.append({"id": "compaction-basic", "config": compaction})
    if options.get("approvals"):
        presets = {"danger-full-access": {"sandbox": "danger-full-access", "approval": "ask"}}
        rows.append({"id": "approval", "config": {"policy": "ask"}})
        rows.append({"id": "permission", "config": {"presets": presets}})
    return [*rows, *options.get("rows", ())]


def _deepseek_rows(options: Options) -> list[Mapping[str, Any]]:
    adapter: dict[str, Any] = {}
    if window := options.get("window"):
        adapter |= {"defaultContextWindow": window, "models": [_DEFAULT_MODEL]}
    if max_tokens := options.get("max_tokens"):
        adapter["maxTokens"] = max_tokens
    return [{"id": "llm-deepseek", "config": adapter}] if adapter else []


def _openai_rows(options: Options, url: str) -> list[Mapping[str, Any]]:
    """Turn `llm-pi-ai` on with our server as its only provider, and make that the default model."""
    sizes = {"contextWindow": options.get("window"), "maxTokens": options.get("max_tokens")}
    model = {"id": _OPENAI_ROUTE["model"], "input": ["text", "image"]} | {key: n for key, n in sizes.items() if n}
    provider = {
        "api": "openai-completions",
        "baseURL": f"{url}/v1",
        "apiKeyEnv": "DEEPSEEK_API_KEY",
        "cacheRetention": "long",  # only then does a request name its session
        "models": [model],
    }
    return [
        {"id": "llm-pi-ai", "disabled": False, "config": {"providers": {_OPENAI_ROUTE["provider"]: provider}}},
        {"id": "agent-default-model", "config": _OPENAI_ROUTE},
    ]

"""Writes the folder that `dsh plugin add` and DSH's plugin page take as a bundle.

It is made on the user's machine, because its one row has to name the Python that dsh-hooks was installed in.
"""

import json
from pathlib import Path

from dsh_base import Text, state_dir, write_atomically
from dsh_hooks import __version__
from dsh_hooks.setup.rows import ROW_ID

BUNDLE_NAME = "dsh-hooks-bundle"

_DESCRIPTION = Text(
    "Manages the context window: a budget, notes, history search, and new windows that keep your instructions.",
    "管理上下文窗口：预算、笔记、历史搜索，以及保留你的要求的新窗口。",
)


def bundle_folder(home: Path) -> Path:
    """Return where a home's bundle lies. A profile that has added it links to this folder."""
    return state_dir(home) / "bundle"


def write_bundle(home: Path, plugin: Path, python: str) -> Path:
    """Write the bundle that loads `plugin` with this Python, and return its folder."""
    files: dict[str, object] = {
        "cordis.patch.yml": [{"insert": [{"id": ROW_ID, "name": str(plugin), "config": {"python": python}}]}],
        "locale/en.json": {"meta": {"title": "dsh-hooks", "description": _DESCRIPTION("en")}},
        "locale/zh.json": {"meta": {"title": "dsh-hooks", "description": _DESCRIPTION("zh")}},
        "package.json": {
            "name": BUNDLE_NAME,
            "version": __version__,
            "private": True,
            "exports": {"./package.json": "./package.json", "./locale/*.json": "./locale/*.json"},
            "dsh": {"bundle": {"patch": "./cordis.patch.yml"}},
        },
    }
    for name, content in files.items():
        write_atomically(bundle_folder(home) / name, f"{json.dumps(content, indent=2)}\n".encode())
    return bundle_folder(home)

#!/usr/bin/env python3
"""Set up a checkout and run something in it. Needs only Python 3.11 or later.

  python3 run.py demo [options]       watch a task run through a window
  python3 run.py test [pytest args]   run the tests
  python3 run.py lint                 run the linters and type checks (needs npm too)

The first run of each installs what it needs into .venv. On Windows, type `py` for `python3`.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def demo(args: list[str]) -> int:
    """Run the demo, on the real DSH if it can be installed."""
    if not install("dsh"):
        tell("DSH could not be installed here, so the demo will use the simulated host.")
        require("")
    return run(PYTHON, "-m", "dsh_hooks", "demo", *args)


def test(args: list[str]) -> int:
    """Run the tests. Without Chromium those of the web UI are left out, which CI does not allow."""
    has_browser = any(map(shutil.which, BROWSERS))
    if not has_browser and os.environ.get("CI", "").lower() not in ("", "0", "false"):
        stop("CI is set, so the browser tests must run, but no Chromium is on PATH.")
    require("test")
    status = run(PYTHON, "-m", "pytest", "-n", "2", *([] if has_browser else ["-m", "not browser"]), *args)
    if not has_browser:
        tell("The browser tests were LEFT OUT: no Chromium is on PATH. Install it to run them too.")
    return status


def lint(args: list[str]) -> int:
    """Run the linters and type checks. All of them run, so that one run shows all that is wrong."""
    if args:
        stop("lint takes no arguments.")
    npm = shutil.which("npm") or stop("The JavaScript checks need Node.js and npm on PATH.")
    require("test,lint")
    if not once(ROOT / "node_modules/.installed", "package.json", npm, "install", "--no-package-lock", "--no-audit"):
        stop("npm could not install the JavaScript checkers; its reason is above.")
    checks: dict[str, list[str | Path]] = {
        "ruff check": [PYTHON, "-m", "ruff", "check"],
        "ruff format": [PYTHON, "-m", "ruff", "format", "--check"],
        "mypy": [PYTHON, "-m", "mypy"],
        "mypy for Windows": [PYTHON, "-m", "mypy", "--platform", "win32", "--cache-dir", ".mypy_cache/win32"],
        "import-linter": [PYTHON.with_name("lint-imports"), "--no-logo"],
        "eslint": [npm, "run", "--silent", "eslint"],
        "tsc": [npm, "run", "--silent", "tsc"],
    }
    failed = [name for name, command in checks.items() if run(*command)]
    tell(f"Failed: {', '.join(failed)}" if failed else f"Passed: {', '.join(checks)}")
    return 1 if failed else 0


def require(extras: str) -> None:
    """Install the project with these extras, or stop."""
    if not install(extras):
        stop("pip could not install the project; its reason is above.")


def install(extras: str) -> bool:
    """Install the project with these extras into .venv, and return whether that worked."""
    # pip comes last, so its absence also shows a .venv whose making was cut short.
    made = PYTHON.exists() and shutil.which("pip", path=PYTHON.parent)
    if not made and run(sys.executable, "-m", "venv", VENV):
        stop("Could not create .venv; the reason is above.")
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    return once(VENV / f".installed-{extras}", "pyproject.toml", *pip, "-e", f".[{extras}]" if extras else ".")


def once(stamp: Path, manifest: str, *command: str | Path) -> bool:
    """Run an installer, unless it has succeeded for this manifest in this folder."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / manifest).read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return True
    tell(f"Installing into {stamp.parent.name}. This happens once and can take a few minutes.")
    if run(*command):
        return False
    stamp.write_text(wanted)
    return True


def run(*command: str | Path) -> int:
    """Run a command in the checkout, and return its exit status."""
    return subprocess.run(command, cwd=ROOT).returncode


def tell(text: str) -> None:
    """Print a line on standard error."""
    print(f"run.py: {text}", file=sys.stderr, flush=True)


def stop(text: str) -> NoReturn:
    """Say why this cannot go on, and exit."""
    tell(text)
    sys.exit(2)


def main() -> int:
    """Run the command that the first argument names."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this file must start on an older Python, to say so)
        stop(f"This needs Python 3.11 or later, and was started with {sys.version.split()[0]}.")
    name, *args = sys.argv[1:] or [""]
    command = {"demo": demo, "test": test, "lint": lint}.get(name)
    if not command:
        print(__doc__)
        return 0 if name in ("-h", "--help") else 2
    try:
        return command(args)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

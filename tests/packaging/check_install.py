"""Install the project as a user would, far from the checkout, and use it.

    python3 tests/packaging/check_install.py {wheel,git} {pip,pipx,uv}

Everything goes under a temporary folder whose name has spaces and Chinese letters. `git` installs the last commit.
This downloads the dependencies, DSH among them, and pnpm through npm, so pytest does not collect it.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = "Scripts" if os.name == "nt" else "bin"
PNPM = "pnpm@12.31.0"
OFFLINE = {"DSH_TELEMETRY_MODE": "DISABLED", "DEEPSEEK_API_KEY": "none", "DEEPSEEK_BASE_URL": "http://127.0.0.1:9"}

A_REAL_TURN = """
import sys
from pathlib import Path
from dsh_hooks.setup.installing import PLUGIN
from dsh_realms.testing.dsh import Dsh
from dsh_realms.testing.model import ScriptedModel, call

assert PLUGIN.is_relative_to(sys.prefix), PLUGIN
model = ScriptedModel()
model.queue(call("context_notes", action="write", text="装好了"), call("context_notes", action="read"))
with Dsh(Path("my home"), Path("工作 区"), model) as dsh:
    dsh.run("go", sys.argv[1])
assert "装好了" in model.steps()[2].results[0].text, dsh.log
"""


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=900)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def build_wheel(folder):
    run(sys.executable, "-m", "venv", "build", cwd=folder)
    run(folder / "build" / BIN / "python", "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert any(name.endswith("/LICENSE") for name in archive.namelist()), "the wheel has no licence"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "realms", "hooks", cwd=ROOT)
    sources = {name.partition("/")[2] for name in listed.split("\0") if name}
    assert sources <= packed, f"missing from the wheel: {sorted(sources - packed)}"
    assert {"dsh_base/py.typed", "dsh_hooks/py.typed", "dsh_realms/py.typed"} <= packed
    return wheel


def install(requirement, installer, folder):
    """Returns the `dsh-hooks` command, and the Python behind it."""
    if installer == "pip":
        run(sys.executable, "-m", "venv", "dsh-hooks", cwd=folder)
        commands = folder / "dsh-hooks" / BIN
        run(commands / "python", "-m", "pip", "install", requirement, cwd=folder)
        return commands / "dsh-hooks", commands / "python"
    commands, tools = folder / "commands", folder / "venvs"
    places = {"PIPX_HOME": folder, "PIPX_BIN_DIR": commands, "UV_TOOL_DIR": tools, "UV_TOOL_BIN_DIR": commands}
    program = shutil.which(installer) or sys.exit(f"{installer} is not on PATH")
    verb = ["tool", "install"] if installer == "uv" else ["install"]
    run(program, *verb, "--python", sys.executable, requirement, cwd=folder, env=os.environ | places)
    return commands / "dsh-hooks", tools / "dsh-hooks" / BIN / "python"


def use_as_a_bundle(command, python, folder):
    """Add and remove the bundle with DSH's own command, which runs pnpm."""
    npm = shutil.which("npm") or sys.exit("npm is not on PATH")
    run(npm, "install", "--prefix", folder / "pnpm", "--no-audit", PNPM, cwd=folder)
    home = folder / "my home"
    path = os.pathsep.join([str(folder / "pnpm/node_modules/.bin"), os.environ["PATH"]])
    env = os.environ | OFFLINE | {"DSH_HOME": str(home), "PATH": path}
    plugin = (python.with_name("dsh"), "plugin", "--profile", "sdk")
    run(command, "install", "--bundle", "--home", home, cwd=folder)
    run(*plugin, "add", "--offline", home / "context-budget/bundle", cwd=folder, env=env)
    run(python, "-c", A_REAL_TURN, "bundled", cwd=folder)
    run(*plugin, "remove", "dsh-hooks-bundle", cwd=folder, env=env)
    assert "dsh-hooks-bundle" not in (home / "profiles/sdk/package.json").read_text("utf-8")


def migrate(command, folder):
    """The ready profiles must be in the package."""
    for plugin in ("dsh-context-budget", "dsh-window"):
        (folder / plugin).mkdir()
        (folder / plugin / "cordis.patch.yml").write_text(f"- insert: [{{id: old, name: {plugin}}}]")
        run(command, "migrate", "--as-before", "--yes", "--home", plugin, cwd=folder)
        written = folder / plugin / "context-budget/config.toml"
        assert written.read_text("utf-8") == (ROOT / f"config/{plugin}.toml").read_text("utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", choices=["wheel", "git"])
    parser.add_argument("installer", choices=["pip", "pipx", "uv"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="my 工具 box ") as name:
        folder = Path(name)
        # After a name and an extra, older pips take only a URL that has a host.
        repository = ROOT.as_uri().replace("file://", "git+file://localhost", 1)
        url = build_wheel(folder).as_uri() if args.source == "wheel" else repository
        command, python = install(f"dsh-hooks[dsh] @ {url}", args.installer, folder)
        assert run(command, "--version", cwd=folder).startswith("dsh-hooks ")
        run(command, "demo", "--host", "dsh", cwd=folder)
        run(command, "install", "--home", "my home", cwd=folder)
        run(python, "-c", A_REAL_TURN, "installed", cwd=folder)
        run(command, "doctor", "--home", "my home", cwd=folder)
        run(command, "uninstall", "--home", "my home", cwd=folder)
        assert not (folder / "my home/cordis.patch.yml").exists()
        use_as_a_bundle(command, python, folder)
        migrate(command, folder)
    print(f"From {args.source} with {args.installer}: demo, install, doctor, uninstall, the bundle and migrate work.")


if __name__ == "__main__":
    main()

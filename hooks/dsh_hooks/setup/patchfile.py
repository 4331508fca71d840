"""Finds, reads and replaces a `cordis.patch.yml`, keeping its link, mode and owner."""

import codecs
import contextlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from dsh_base import Refusal, write_atomically
from dsh_hooks.setup.parsing import parse
from dsh_hooks.setup.rows import Row

MAX_BYTES = 1024 * 1024
SHIPPED_PROFILES = ("acp", "headless", "sdk", "sdk-minimal", "web")
"""DSH creates these at their first boot, and keeps a patch file that is already there."""

_BLANK = "# DSH's patch file, created by `dsh-hooks install`.\n[]\n"
"""Stands for a file that does not exist, in both directions, so that `uninstall` removes one that `install` made."""


def profiles(home: Path) -> list[str]:
    """List the names of the profiles that have a folder in the home."""
    found = {
        path.parent.name for name in ("package.json", "cordis.patch.yml") for path in home.glob(f"profiles/*/{name}")
    }
    return sorted(found - {"node_modules"})


def chosen_profiles(home: Path, profile: str | None) -> list[str | None]:
    """List what a command covers: the profile that was named, or else the home itself (None) and every profile."""
    return [None, *profiles(home)] if profile is None else [profile]


def patch_path(home: Path, profile: str | None = None) -> Path:
    """Return the path of one profile's patch file, or of the home's own, which applies to every profile."""
    if profile is None:
        return home / "cordis.patch.yml"
    if profile not in (known := sorted({*SHIPPED_PROFILES, *profiles(home)})):
        raise Refusal(f"There is no profile {profile!r} in {home}. The profiles are: {', '.join(known)}.")
    return home / "profiles" / profile / "cordis.patch.yml"


def manifest_path(home: Path, profile: str) -> Path:
    """Return the path of the `package.json` that lists a profile's bundles."""
    return patch_path(home, profile).with_name("package.json")


def read_text(path: Path) -> str:
    """Return the text that `edit` would hand to its `change`."""
    with _naming(path):
        return _read(path)[1]


def read_patches(path: Path) -> list[Row] | None:
    """Return the patches in a file: none if it is missing, and None if it holds only comments."""
    with _naming(path):
        root = parse(_read(path)[1])
    return root.data if root else None


def edit(path: Path, change: Callable[[str], str]) -> bool:
    """Apply `change` to the file's text, and say whether that changed anything."""
    with _naming(path):
        bom, old = _read(path)
        if (new := change(old)) == old:
            return False
        target = path.resolve()  # a link into someone's dotfiles stays a link
        data = bom + new.encode("utf-8", "surrogateescape")
        if len(data) > MAX_BYTES:
            raise Refusal(f"it would grow past {MAX_BYTES:,} bytes")
        if new == _BLANK:
            target.unlink()
        elif target.exists():
            _replace(target, data)
        else:
            write_atomically(target, data, mode=0o666)
    return True


def _read(path: Path) -> tuple[bytes, str]:
    """Return a file's byte order mark, if it has one, and its text."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return b"", _BLANK
    if len(data) > MAX_BYTES:
        raise Refusal(f"larger than {MAX_BYTES:,} bytes")
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return bom, data.removeprefix(bom).decode("utf-8", "surrogateescape")


def _replace(target: Path, data: bytes) -> None:
    old = target.stat()
    if not old.st_mode & stat.S_IWUSR:
        raise Refusal("the file is read-only")
    write_atomically(target, data, mode=stat.S_IMODE(old.st_mode))
    target.chmod(stat.S_IMODE(old.st_mode))  # the bits that the umask took
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):  # only root can have taken the file from another owner
            os.chown(target, old.st_uid, old.st_gid)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the file's name before the cause of a failure."""
    try:
        yield
    except Refusal as error:
        raise Refusal(f"{path}: {error}") from None
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None

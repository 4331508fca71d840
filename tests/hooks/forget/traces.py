"""Looks for a text in every byte that we keep."""

from dsh_realms import state_dir


def files_holding(home, text):
    """The index keeps its text in lower case, so case does not count."""
    files = (path for path in state_dir(home).rglob("*") if path.is_file())
    return [path for path in files if text.lower().encode() in path.read_bytes().lower()]

import pytest

from dsh_hooks.archive.homes import open_session
from dsh_hooks.history import folding, index
from dsh_hooks.history.index import IndexPool
from dsh_hooks.history.search import search


@pytest.fixture
def pool(tmp_path):
    return IndexPool(tmp_path)


@pytest.fixture
def find(pool):
    def find(log, query, *, limit=50, using=pool, **options):
        logs = log if isinstance(log, list) else [log]
        return search(using, [open_session(log.path) for log in logs], query, limit=limit, **options)

    return find


@pytest.fixture
def seqs(find):
    return lambda *args, **options: sorted(hit.entry.seq for hit in find(*args, **options).hits)


@pytest.fixture
def small_segments(monkeypatch):
    """So that a few short events exercise the cache as a long session does."""
    monkeypatch.setattr(folding, "SEGMENT", 64)
    monkeypatch.setattr(index, "_SAVE_EVERY", 1)

"""The real DSH boots with what `install` and `uninstall` leave."""

import pytest

from dsh_hooks.setup import install, uninstall
from dsh_realms.testing.dsh import Dsh
from dsh_realms.testing.model import ScriptedModel
from tests.hooks.setup.samples import PERSONA, WITH_ROWS, WITHOUT_ROWS


def first_request(home):
    model = ScriptedModel()
    with Dsh(home, home / "work", model, profile="sdk-minimal") as dsh:
        dsh.run("hello", f"session-{dsh.pid}")
    return model.steps()[0]


@pytest.mark.parametrize("name", ["windows", "gbk-comment", "brackets", "empty-list-with-comment"])
def test_dsh_loads_the_plugin_and_the_users_own_rows(tmp_path, name):
    (tmp_path / "cordis.patch.yml").write_bytes((WITH_ROWS | WITHOUT_ROWS)[name])
    install(tmp_path)
    request = first_request(tmp_path)
    assert "context_notes" in request.tools
    assert (PERSONA in request.text) == (name in WITH_ROWS)


def test_dsh_boots_after_our_row_was_the_only_one(tmp_path):
    (tmp_path / "cordis.patch.yml").write_text("# only a comment\n")
    install(tmp_path)
    uninstall(tmp_path)
    assert "context_notes" not in first_request(tmp_path).tools


def test_a_profile_that_never_booted_takes_the_row_and_a_second_row_does_not_double_it(tmp_path):
    install(tmp_path, profile="sdk-minimal")
    assert first_request(tmp_path).tools.count("context_notes") == 1
    install(tmp_path)
    assert first_request(tmp_path).tools.count("context_notes") == 1

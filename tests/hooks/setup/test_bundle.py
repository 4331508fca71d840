"""The bundle in a profile. tests/packaging/check_install.py adds it with `dsh plugin add` itself, which needs pnpm."""

import shutil

import pytest

from dsh_hooks.cli.doctor import row
from dsh_hooks.setup import install, row_config, uninstall
from dsh_hooks.setup.bundle import BUNDLE_NAME, bundle_folder
from dsh_hooks.setup.installing import install_bundle
from dsh_realms.testing import ScriptedModel
from dsh_realms.testing.web import WebDsh
from tests.hooks.setup.homes import list_bundle, write
from tests.support.rig import Chat


@pytest.fixture
def bundled(home, run, request):
    assert "dsh plugin --profile web add" in run("install", "--bundle").out
    link = list_bundle(home, "web", BUNDLE_NAME, f"link:{bundle_folder(home)}")
    link.parent.mkdir()
    if request.node.get_closest_marker("symlink"):
        link.symlink_to(bundle_folder(home), target_is_directory=True)
    else:
        shutil.copytree(bundle_folder(home), link)
    return home


def test_the_bundle_alone_brings_the_tools_and_the_web_ui(bundled, tmp_path):
    assert not (bundled / "cordis.patch.yml").exists()
    with WebDsh(bundled, tmp_path / "work", ScriptedModel()) as web:
        [request] = Chat(web, web.create_session()).turn("hello")
        assert "dsh-hooks/client.js" in web.http("GET", "/").text
    assert "context_notes" in request.tools and "[context]" in request.tail


@pytest.mark.symlink
def test_the_doctor_checks_the_bundles_row_and_its_fix_mends_it(bundled, run):
    patch = bundle_folder(bundled) / "cordis.patch.yml"
    write(patch, patch.read_text().replace('"python": "', '"python": "/gone'))
    [fix] = [finding.fix for finding in row.check_rows(bundled, None, []) if finding.fix]
    assert fix.endswith("--bundle") and run("install", "--bundle").status == 0
    assert [finding.status for finding in row.check_rows(bundled, None, [])] == ["ok", "ok"]


def test_a_profiles_patch_changes_the_bundles_row(bundled):
    write(bundled / "profiles/web/cordis.patch.yml", "- {id: dsh-hooks, config: {maxSearchHits: 3}}")
    assert row_config(bundled) == {"maxSearchHits": 3}


def test_a_row_beside_the_bundle_is_pointed_out_and_uninstall_says_how_to_remove_the_bundle(bundled):
    removal = f"dsh plugin --profile web remove {BUNDLE_NAME}"
    assert [removal in warning for warning in install(bundled).warnings] == [True]
    assert ["wins over the bundle" in warning for warning in install_bundle(bundled).warnings] == [True]
    assert [removal in warning for warning in uninstall(bundled).warnings] == [True]

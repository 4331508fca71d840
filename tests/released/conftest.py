import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import zstandard

import dsh_realms


@pytest.fixture(params=["7ffaff5", "87de854"])
def released(request):
    """What record.py made of a release."""
    return Path(__file__).with_name(request.param)


@pytest.fixture
def home(released, tmp_path):
    """The recorded home, as it is after the package was upgraded where it lay. Its workspace is `tmp_path / "work"`."""
    home, work = tmp_path / "home", tmp_path / "work"
    places = {"SITE": Path(dsh_realms.__file__).parents[1], "PYTHON": sys.executable, "WORK": work, "HOME": home}
    project = "--" + re.sub(r"[/\\:]+", "-", str(work)).lstrip("-") + "--"
    for source in filter(Path.is_file, (released / "home").rglob("*")):
        text = re.sub("@([A-Z]+)@", lambda match: json.dumps(str(places[match[1]]))[1:-1], source.read_text("utf-8"))
        target, data = home / source.relative_to(released / "home"), text.encode()
        if source.parent.name == "sessions":
            target = home / "sessions" / project / source.stem / "session.v4.jsonl.zstd"
            data = b"".join(map(zstandard.ZstdCompressor(write_checksum=True).compress, data.splitlines(keepends=True)))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    shutil.copy(Path(__file__).parents[2] / "examples/loop_alarm.py", home / "context-budget")
    return home

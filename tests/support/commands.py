"""Run the command line in this process."""

import json
from typing import NamedTuple

from dsh_hooks.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_command(capsys, home, *arguments):
    status = main(["--home", str(home), *map(str, arguments)])
    return Ran(status, *capsys.readouterr())

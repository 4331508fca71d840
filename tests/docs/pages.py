"""Read the project's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def blocks(page, language):
    return [text for named, text in FENCE.findall((ROOT / page).read_text("utf-8")) if named == language]

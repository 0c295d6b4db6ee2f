"""Puts the tables into the pages."""

import re
from pathlib import Path

from . import copies, headlines, host, kernels, stencils, transfers

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "docs/performance.md",
    *(ROOT / "docs/performance").glob("*.md"),
]
TABLES = {
    name: table
    for module in (copies, headlines, host, kernels, stencils, transfers)
    for name, table in module.TABLES.items()
}
MARKED = re.compile(r"^(<!-- table: (.+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def with_tables(text: str) -> str:
    return MARKED.sub(lambda found: found[1] + TABLES[found[2]].markdown(), text)

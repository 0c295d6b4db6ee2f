"""The tables of figures are those that bench/tables makes from the kept results."""

import json
import sys

import pytest
from pages import ROOT

sys.path.insert(0, str(ROOT))
from bench.tables import results
from bench.tables.pages import MARKED, PAGES, TABLES, with_tables


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_the_results(page):
    assert with_tables(page.read_text()) == page.read_text()


def test_each_table_stands_once():
    names = [found[2] for page in PAGES for found in MARKED.finditer(page.read_text())]
    assert sorted(names) == sorted(TABLES)


def test_a_run_replaces_its_cases_and_all_that_were_drawn(tmp_path, monkeypatch):
    def run(seconds, *cases, verified=True):
        row = {"suite": "transpose", "seconds": seconds, "verified": verified}
        return {"device": "a GPU", "rows": [row | {"case": case} for case in cases]}

    monkeypatch.setattr(results, "FOLDER", tmp_path)
    results.keep("H100", [run(1, "2x3", "4x5", "random 6x7")])
    results.keep("H100", [run(2, "4x5", "random 8x9")])
    with pytest.raises(ValueError, match="'2x3' is wrong"):
        results.keep("H100", [run(3, "2x3", verified=False)])
    kept = json.loads((tmp_path / "h100.json").read_text())["rows"]
    assert {row["case"]: row["seconds"] for row in kept} == {"2x3": 1, "4x5": 2, "random 8x9": 2}

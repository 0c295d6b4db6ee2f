"""Keeps results of the benchmarks, and writes the tables of the performance pages from them:

    python3 -m bench.tables                        # only writes the tables
    python3 -m bench.tables H100 run.json ...      # first keeps these runs of that device

A table follows a line `<!-- table: NAME -->` in a page.
"""

import argparse
import json
from pathlib import Path

from . import results
from .pages import PAGES, with_tables


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.tables",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("device", nargs="?", choices=results.DEVICES)
    parser.add_argument("runs", nargs="*", type=Path, help="what a benchmark printed with --json")
    options = parser.parse_args()
    if options.device and not options.runs:
        parser.error("name the runs to keep")
    try:
        if options.runs:
            results.keep(options.device, [json.loads(path.read_text()) for path in options.runs])
        texts = {page: with_tables(page.read_text()) for page in PAGES}
    except (OSError, ValueError) as error:
        parser.error(str(error))
    except (KeyError, TypeError) as error:
        parser.error(f"that is not the JSON of a benchmark, or a page names no table: {error}")
    for page, text in texts.items():
        page.write_text(text)


main()

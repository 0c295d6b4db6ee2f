"""The results that the performance pages show: a file for each device, as `bench --json` prints."""

import json
import re
from pathlib import Path
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]

FOLDER = Path(__file__).parents[1] / "results"
DEVICES = ("H100", "CPU")

# No table needs these, and they would double the files.
DROPPED = ("work", "first_call_seconds", "launches", "route", "pins", "hand_variant", "verified")
# Their cases differ from run to run, so a new run replaces all of them.
DRAWN = re.compile(r"random \d|program \d+:")


def path_of(device: str) -> Path:
    return FOLDER / f"{device.lower()}.json"


def load(device: str) -> list[Row]:
    rows: list[Row] = json.loads(path_of(device).read_text())["rows"]
    return rows


def _key(row: Row) -> tuple[str, str]:
    return row["suite"], "drawn" if DRAWN.match(row["case"]) else row["case"]


def keep(device: str, runs: list[dict[str, Any]]) -> None:
    """Their rows replace those of the same cases."""
    new = [row for run in runs for row in run["rows"]]
    if wrong := [row["case"] for row in new if not row["verified"]]:
        raise ValueError(f"the result of {wrong[0]!r} is wrong")
    replaced = {_key(row) for row in new}
    old = load(device) if path_of(device).exists() else []
    rows = [row for row in old if _key(row) not in replaced]
    rows += [{name: row[name] for name in row if name not in DROPPED} for row in new]
    rows.sort(key=lambda row: (row["suite"], row["case"]))
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    path_of(device).write_text(
        f'{{"device":{json.dumps(runs[0]["device"])},"rows":[\n{lines}\n]}}\n'
    )

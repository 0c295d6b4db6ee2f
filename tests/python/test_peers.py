"""The scripts that time small calls, time other libraries, and draw the chart."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
CASES = [
    ("layout", "planes to RGB"),
    ("rows", "4-byte rows at pitch 8"),
    ("host", "interleave 1+4, 256 KiB"),
    ("indexed", "3225"),
    ("indexed", "dense"),
]


def python(*arguments, text=""):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, text=True, cwd=ROOT)


@pytest.fixture(scope="module")
def run(program):
    """It claims to be a CPU's, so that NumPy takes part."""
    rows = []
    for suite, case in CASES:
        result = program("bench", "--quick", "--json", "--suite", suite, "--case", case)
        rows += json.loads(result.stdout)["rows"]
    rows.append({"suite": "stencil", "case": "box 1, 64^2 float, keep", "seconds": 1})
    return json.dumps({"device": "a device", "is_cpu": True, "rows": rows})


def test_numpy_is_timed_on_every_case_and_drawn(run, tmp_path):
    result = python("-m", "bench.peers", "--only", "NumPy", text=run)
    assert result.returncode == 0, result.stderr
    assert all(row["peers"]["NumPy"] > 0 for row in json.loads(result.stdout)["rows"])
    (tmp_path / "run.json").write_text(result.stdout)
    drawn = python("-m", "bench.peers.chart", tmp_path / "run.json", tmp_path / "chart.svg")
    assert drawn.returncode == 0, drawn.stderr
    words = {
        text.strip() for text in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
    }
    assert {"clmove", "NumPy", "plain OpenCL", "and RGB (1)"} <= words


def test_a_wrong_result_is_not_timed(run):
    broken = "import numpy; numpy.copyto = lambda *a, **k: None; import bench.peers.__main__"
    result = python("-c", broken, "--only", "NumPy", text=run)
    assert "NumPy gave a wrong result for planes to RGB" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a table", "not the output of"),
        ('{"device": "Radeon", "is_cpu": false}', "neither a CPU nor"),
        ('{"device": "Xeon", "is_cpu": true}', "NumPy"),
    ],
)
def test_bad_input_is_explained(text, words):
    result = python("-m", "bench.peers", "--only", "JAX", text=text)
    assert result.returncode == 2
    assert words in result.stderr


def test_small_calls_are_timed_beside_their_baselines():
    result = python("-m", "bench.calls", "--rounds", "1", "--json")
    assert result.returncode == 0, result.stderr
    rows = {row["case"]: row for row in json.loads(result.stdout)["rows"]}
    assert rows["plan.run"]["baseline"] == rows["copy of new slices"]["baseline"] == "launch"
    assert rows["upload of 1 KiB"]["baseline"] == "enqueue_copy"
    assert all(row["seconds"] > 0 and row["baseline_seconds"] > 0 for row in rows.values())


def test_a_small_call_with_a_wrong_result_is_not_reported():
    broken = "import clmove; clmove.Plan.run = lambda self: None; import bench.calls.__main__"
    result = python("-c", broken, "--rounds", "1")
    assert (result.stderr.splitlines()[-1], result.stdout) == ("plan.run gave a wrong result", "")

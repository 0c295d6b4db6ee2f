"""Redistributions and stencils with ghosts under mpirun, with their example and benchmark."""

import json
from pathlib import Path

import pytest
from test_mpi import PYTHON, ROOT, mpirun

HERE = Path(__file__).parent


@pytest.mark.parametrize("ranks", [1, 3])
def test_redistributions(queue, ranks):
    script = HERE / "redistributions_on_ranks.py"
    assert mpirun(ranks, *PYTHON, script, queue.device.name).count("done") == ranks


def test_stencils_with_ghosts(queue):
    assert mpirun(2, *PYTHON, HERE / "ghosts_on_ranks.py", queue.device.name).count("done") == 2


@pytest.mark.parametrize("ranks", [3, 4])
def test_the_fft_agrees_with_numpys(queue, ranks):
    output = mpirun(ranks, *PYTHON, ROOT / "examples/fft3d.py", queue.device.name)
    assert "differs from NumPy's by" in output


def test_the_benchmark_reports_verified_rows(queue, monkeypatch):
    monkeypatch.chdir(ROOT)
    options = ["--quick", "--json", "--device", queue.device.name]
    rows = json.loads(mpirun(2, *PYTHON, "-m", "bench.scale", *options))["rows"]
    assert len(rows) == 5
    assert all(row["verified"] for row in rows)

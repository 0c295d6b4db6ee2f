"""The package and the benchmark under mpirun."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# This way an exception on one rank ends them all.
PYTHON = [sys.executable, "-m", "mpi4py"]


def mpirun(ranks, *command):
    result = subprocess.run(
        ["sh", ROOT / "scripts/mpirun.sh", str(ranks), *command],
        capture_output=True,
        text=True,
        timeout=250,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("ranks", [3, 4])
def test_halos_and_grids_on_ranks(queue, ranks):
    output = mpirun(ranks, *PYTHON, ROOT / "tests/python/on_ranks.py", queue.device.name)
    assert output.count("done") == ranks


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_that_are_apart_all_get_an_error_and_go_on(queue, ranks):
    output = mpirun(ranks, *PYTHON, ROOT / "tests/python/apart_on_ranks.py", queue.device.name)
    assert output.count("done") == ranks


@pytest.mark.parametrize(
    ("ranks", "seeds"), [(1, [9]), (2, [1, 2, 5, 1001]), (3, [6, 8]), (4, [4, 12, 19])]
)
def test_time_loops_on_ranks(queue, ranks, seeds):
    script = ROOT / "tests/python/loops_on_ranks.py"
    assert (
        mpirun(ranks, *PYTHON, script, queue.device.name, *map(str, seeds)).count("done") == ranks
    )


def test_the_example_is_the_same_on_one_and_four_ranks():
    assert "same on 1 and 4 ranks" in mpirun(4, *PYTHON, ROOT / "examples/shallow_water.py")


def test_mpi4py_on_another_mpi_gets_a_sentence_that_names_both(tmp_path):
    """The package is built for Open MPI, and the wheel of mpi4py also has a module for MPICH."""
    # Debian gives the library another name than MPICH's own.
    folder = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    (tmp_path / "libmpi.so.12").symlink_to(folder / "libmpich.so.12")
    code = (
        "import clmove; from mpi4py import MPI; "
        "clmove.mpi.split(MPI.COMM_SELF.Create_cart([1]), [4])"
    )
    environment = os.environ | {"MPI4PY_MPIABI": "mpich", "LD_LIBRARY_PATH": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=environment
    )
    assert re.search(r'Error: mpi4py runs on "MPICH.*", .* built for Open MPI', result.stderr)


def test_the_package_does_not_load_mpi_by_itself():
    loaded = "'mpi4py' in sys.modules or '/libmpi' in open('/proc/self/maps').read()"
    code = f"import sys, clmove; sys.exit({loaded})"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("options", [[], ["--stand-ins"]])
def test_the_benchmark_reports_verified_exchanges(options):
    command = [ROOT / "build/clmove-exchange", "--quick", "--json", "--case", "100^3", *options]
    rows = json.loads(mpirun(2, *command))["rows"]
    assert len(rows) == 3
    for row in rows:
        assert row["verified"]
        assert min(row["pack_seconds"], row["link_seconds"], row["mpi_seconds"]) > 0
        assert len(row["baselines"]) == 2

"""The `clmove` program."""

import json

import pytest

import clmove


def test_the_versions_agree(program):
    assert program("--version").stdout == f"clmove {clmove.__version__}\n"


def test_a_device_is_chosen_by_index_or_name(program):
    first = program("info", "--device", "0").stdout
    name = first.split("\n0: ")[1].split(" (chosen)\n")[0]
    assert f"0: {name} (chosen)" in program("info", CLMOVE_DEVICE=name.upper()).stdout


def test_explain_shows_the_canonical_shape_and_route(program):
    result = program("explain", "--shape", "64,128,3", "--axes", "2,0,1", "--elem", "4")
    assert "1 launch" in result.stdout
    assert "tile: shape (3, 8192) of 4-byte runs" in result.stdout
    assert "generic:" in program("explain", "--shape", "8,8", "--route", "generic").stdout


def test_selftest_passes(program):
    result = program("selftest", "--trials", "5")
    assert result.returncode == 0
    assert result.stdout.count("5 of 5 right") == 24


@pytest.mark.parametrize(
    ("suite", "case", "baseline"),
    [
        ("transpose", "15x15x32x15x32x16", "plain kernel"),
        ("layout", "planes to RGB", "plain kernel"),
        ("rows", "4-byte rows at pitch 8", "CopyBufferRect"),
        ("host", "interleave 1+4, 256 KiB", "Rect calls"),
        ("host", "dense, 16 MiB", None),
        ("header", "group copy", "async copy"),
        ("header", "structs", "assignment"),
        ("header", "5-point", "textbook tile"),
        ("halo", "ring", None),
        ("halo", "960^2", "kernel for each face"),
        ("indexed", "3225", "plain kernel"),
        ("indexed", "dense", "plain kernel"),
        ("reductions", "sum of floats", None),
        ("stencil", "star 1", "plain kernel"),
        ("calls", "16 x 16", None),
    ],
)
def test_bench_reports_verified_rows(program, suite, case, baseline):
    result = program("bench", "--quick", "--json", "--suite", suite, "--case", case)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["device"]
    assert report["rows"]
    for row in report["rows"]:
        assert (row["suite"], row["verified"]) == (suite, True)
        assert row["seconds"] > 0
        assert row["limit_seconds"] > 0
        assert baseline is None or row["baselines"][baseline] > 0


def bench_programs(program, *arguments):
    result = program("bench", "--quick", "--json", "--suite", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout), result.stderr


def test_bench_races_an_application_against_its_hand_written_form(program):
    case = "applications", "--case", "acoustic 2-D", "--shape", "40,70", "--steps", "3"
    report, messages = bench_programs(program, *case, "--sweeps", "tile=1x1x7 plain")
    (row,) = report["rows"]
    assert (row["case"], row["verified"]) == ("acoustic 2-D, 40x70, 3 steps", True)
    assert row["sweep"].startswith("plain,depth=1,tile=")
    assert 2 * row["bytes"] == 16 * row["cells"]
    gain = pytest.approx(row["baselines"]["by hand"] / row["seconds"], rel=1e-4)
    assert row["times_by_hand"] == report["summaries"]["applications"]["worst"] == gain
    assert "tile=1x1x7: refused" in messages


def test_a_program_of_unseen_is_the_same_by_its_number_and_in_a_shard(program):
    suite = "unseen", "--seed", "1", "--trials", "10"
    alone, _ = bench_programs(program, *suite, "--case", "program 9:")
    shard, _ = bench_programs(program, *suite, "--shard", "8,10", "--build-only")
    assert alone["seed"] == 1
    (timed,), (built,) = alone["rows"], shard["rows"]
    assert timed["case"] == built["case"]
    assert timed["verified"]
    assert timed["times_by_hand"] > 0
    assert "seconds" not in built


def test_bench_reports_staging_memory(program):
    result = program("bench", "--quick", "--json", "--suite", "staging", "--case", "64 KiB")
    (row,) = json.loads(result.stdout)["rows"]
    assert row["verified"]
    assert row["host_staging_bytes"] == row["device_staging_bytes"] == 65536


def test_bench_reports_the_stages_of_planning(program):
    result = program("bench", "--quick", "--json", "--suite", "planning", "--case", "tiles")
    rows = json.loads(result.stdout)["rows"]
    assert [(row["moves"], row["verified"]) for row in rows] == [(10, True), (1000, True)]
    assert all(0 < row["build_seconds"] < row["seconds"] for row in rows)


def test_bench_reports_the_memory_of_a_soak(program):
    rows = json.loads(program("bench", "--quick", "--json", "--suite", "soak").stdout)["rows"]
    assert rows[-1]["operations"] == 10000
    assert all(row["verified"] and row["resident_bytes"] > 0 for row in rows)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "usage"),
        ("move", "unknown command"),
        ("info --device nonesuch", "no OpenCL device matches"),
        ("info --quick", "does not take --quick"),
        ("info -xy", "unknown option -xy"),
        ("bench --quick=1", "--quick takes no value"),
        ("--device=nonesuch info", "no OpenCL device matches"),
        ("bench --qui", "unknown option --qui"),
        ("explain", "needs --shape"),
        ("explain --shape", "needs a value"),
        ("explain --shape 3,x", "whole numbers"),
        ("explain --shape 3,4 --axes 0", "one entry for each"),
        ("explain --shape 3,4 --axes 1,1", "permutation"),
        ("explain --shape 3,4 --elem 0", "at least 1"),
        ("explain --shape 4294967296,4294967296", "overflows"),
        ("bench --suite nonesuch", "--suite is"),
        ("bench --suite rows --steps 2", "need --suite applications, unseen or scale"),
        ("bench --suite applications --seed 2", "only on --suite transpose or unseen"),
        ("bench --suite unseen --shard 0,2", "--shard needs --seed"),
        ("bench --suite unseen --shard 2,2", "from 0 to N - 1"),
        ("bench --transfer nonesuch", "--transfer is"),
        ("bench --threads 2000", "the limit is 1024"),
    ],
)
def test_bad_arguments_are_explained(program, arguments, words):
    result = program(*arguments.split())
    assert result.returncode == 1
    assert words in result.stderr


def test_no_device_is_explained(program, tmp_path):
    result = program("info", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert result.returncode == 1
    assert "no OpenCL device was found" in result.stderr

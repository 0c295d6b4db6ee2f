"""Checks that the kernels which clmove would choose for a GPU stay in its registers.

usage: check.py BUILD GPU...

pretender.c poses as each GPU while clmove builds every route and the cases of `applications`. The
vendor's compiler then compiles what clmove has asked for, and some kernels that use the header.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import NamedTuple

from compilers import Usage, compile_for

SOURCE = Path(__file__).parents[2]
# A stencil may spill a little, and a reduction keeps its total in memory. Other kernels have none.
ALLOWED_BYTES = {"clmv_steps": 128, "clmv_reduce": 128}

HEADER_CASES = [
    ("copies", "-DTYPE=float -DCOUNT=4096 -DSHIFT=0"),
    ("copies", "-DTYPE=uchar -DCOUNT=16384 -DSHIFT=1"),
    ("records", "-DBYTES=28 -DITEMS=128"),
    ("records", "-DBYTES=124 -DITEMS=128"),
    ("records", "-DBYTES=125 -DITEMS=128"),
    ("tiles", "-DRANK=2 -DRADIUS=2 -DSTAR=0 -DTILE_X=128 -DTILE_Y=32 -DTILE_Z=1"),
    ("tiles", "-DRANK=3 -DRADIUS=1 -DSTAR=1 -DTILE_X=64 -DTILE_Y=16 -DTILE_Z=4"),
]


class Kernel(NamedTuple):
    name: str
    options: str
    text: str

    @property
    def allowed_bytes(self) -> int:
        return ALLOWED_BYTES.get(self.name, 0)


def pretend(build: Path, gpu: str, *command: str) -> tuple[list[Kernel], str]:
    """Returns the library's kernels that a program of the build creates, and what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "LD_PRELOAD": str(build / "tests/vendors/libpretender.so"),
            "PRETENDED_GPU": gpu,
            "PRETENDED_KERNELS": folder,
        }
        printed = subprocess.check_output(command, cwd=build, env=os.environ | settings, text=True)
        files = sorted(Path(folder).iterdir())
        kernels = [Kernel(*file.read_text().split("\n", 2)) for file in files]
    own = [kernel for kernel in kernels if kernel.name.startswith("clmv_")]
    if printed and not own:
        sys.exit(f"{' '.join(command)} has built no kernel for {gpu}")
    return own, printed


def describe(kernel: Kernel) -> str:
    sizes = dict(re.findall(r"#define CLMV_(DEPTH|[CI][ZYX]) (\d+)", kernel.text))
    if not sizes:
        return " ".join([kernel.name, *re.findall(r"-D(\w+=[1-9]\d*)", kernel.options)])
    item, group = ("x".join(sizes[stem + axis] for axis in "ZYX") for stem in "CI")
    return f"depth {sizes['DEPTH']}, item {item}, group {group}"


def kernels_of_applications(build: Path, gpu: str) -> Iterator[tuple[Kernel, str]]:
    bench = ["./clmove", "bench", "--suite", "applications", "--build-only", "--json"]
    for case in count():
        kernels, printed = pretend(build, gpu, *bench, "--shard", f"{case},1000")
        if not printed:
            return
        name = json.loads(printed)["rows"][0]["case"]
        for kernel in kernels:
            yield kernel, f"{name}: {describe(kernel)}"


def kernels_of(build: Path, gpu: str) -> dict[Kernel, str]:
    """Each with its description."""
    copies, _ = pretend(build, gpu, "tests/vendors/make_kernels")
    kernels = {kernel: describe(kernel) for kernel in copies}
    for part, options in HEADER_CASES:
        text = f'#include "clmove/kernel.h"\n#include "{SOURCE}/bench/header/header_{part}.cl"\n'
        kernel = Kernel("with_header", f"-I{SOURCE}/include {options}", text)
        kernels[kernel] = f"header, {part}: {options.replace('-D', '')}"
    stencils = dict(kernels_of_applications(build, gpu))
    if not copies or not stencils:
        sys.exit(f"pretender.c has recorded no kernels for {gpu}")
    return stencils | kernels


def check(build: Path, gpu: str) -> int:
    """Prints a line for each kernel, and returns how many are beyond their bounds."""

    def usage_of(kernel: Kernel) -> Usage:
        return compile_for(gpu, kernel.text, kernel.options)[kernel.name]

    kernels = kernels_of(build, gpu)
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for kernel, usage in zip(kernels, pool.map(usage_of, kernels), strict=True):
            fails = usage.scratch > kernel.allowed_bytes
            failures += fails
            figures = f"{usage.scratch:5} bytes of scratch, {usage.detail:>13}"
            print(f"{'FAILS' if fails else 'ok':5} {gpu} {figures}  {kernels[kernel]}", flush=True)
    return failures


if __name__ == "__main__":
    failed = sum(check(Path(sys.argv[1]).resolve(), gpu) for gpu in sys.argv[2:])
    sys.exit(f"{failed} kernels keep too much in memory" if failed else 0)

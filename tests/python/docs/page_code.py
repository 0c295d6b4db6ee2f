"""Runs the Python, C and Fortran of a page, and builds its OpenCL C. Each returns what was printed.

A page's blocks of one kind make one program, which runs on two ranks if it mentions MPI. As a
script, this is one of those ranks for Python: the arguments are the page and the device's name.
"""

import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pyopencl as cl
from pages import ROOT, Page

import clmove

BUILD = ROOT / "build"
ON_RANKS = ["sh", ROOT / "scripts/mpirun.sh", "2"]

# What C blocks without a `main` may use. Each opens a scope, so it sees the names of those before.
FRAME = """
#include "support/device.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <clmove/clmove_mpi.h>
#endif

static device opened;

cl_mem new_buffer(size_t bytes, const void *contents) {
  return device_buffer(&opened, bytes, contents);
}

size_t read_buffer(cl_mem buffer, void *contents) {
  size_t bytes = 0;
  MUST(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
  device_read(&opened, buffer, bytes, contents);
  return bytes;
}

bool same_bytes(cl_mem a, cl_mem b) {
  static char contents[2][1 << 16];
  const size_t bytes = read_buffer(a, contents[0]);
  return read_buffer(b, contents[1]) == bytes && memcmp(contents[0], contents[1], bytes) == 0;
}

int main(void) {
#ifdef WITH_MPI
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
#endif
  opened = device_open(device_choose(NULL), NULL);
  cl_device_id device = opened.id;
  cl_context opencl = opened.opencl;
  cl_command_queue queue = opened.queue;
  clmv_context context = opened.context;
  enum { rows = 2, columns = 3 };
  float matrix[rows][columns] = {{1, 2, 3}, {4, 5, 6}};
  cl_mem buffer = new_buffer(sizeof matrix, NULL);
  (void)device, (void)opencl, (void)context, (void)buffer;
  BLOCKS
  MUST(clFinish(queue));
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
"""
# Most examples do not check each call.
NO_FAILURE = 'if (*clmv_last_error()) die("%s: %s", __FILE__, clmv_last_error());\n'


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=250)
    assert result.returncode == 0, f"status {result.returncode}\n{result.stdout}{result.stderr}"
    return result.stdout


def uses_mpi(blocks):
    return any(re.search(r"\bMPI[._]|mpi4py", block.text) for block in blocks)


def located(block):
    return f'\n#line {block.line} "{block.path}"\n{block.text}'


def execute(blocks, context):
    names = {"__name__": "__main__"}
    with (
        mock.patch.object(cl, "create_some_context", return_value=context),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        for block in blocks:
            exec(compile("\n" * (block.line - 1) + block.text, block.path, "exec"), names)
    return printed.getvalue()


def run_python(blocks, context):
    if not uses_mpi(blocks):
        return execute(blocks, context)
    script = [__file__, blocks[0].path, context.devices[0].name]
    return run(*ON_RANKS, sys.executable, "-m", "mpi4py", *script)


def compile_and_run(source, with_mpi, folder, *flags):
    (folder / "page.c").write_text(source)
    run(
        *("mpicc" if with_mpi else "cc", folder / "page.c", "-o", folder / "page"),
        *("-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include", *flags),
        *(["-DWITH_MPI", "-lclmove_mpi"] if with_mpi else []),
        *(f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclmove", "-lOpenCL", "-lm"),
    )
    return run(*(ON_RANKS if with_mpi else []), folder / "page")


def run_c(blocks, folder):
    programs = [block for block in blocks if "int main(" in block.text]
    printed = "".join(compile_and_run(located(b), uses_mpi([b]), folder) for b in programs)
    if parts := [block for block in blocks if block not in programs]:
        scopes = "".join("{" + located(part) + NO_FAILURE for part in parts) + "}" * len(parts)
        support = [f"-I{ROOT}", BUILD / "support/libclmove_support.a"]
        source = "#define CL_TARGET_OPENCL_VERSION 120" + FRAME.replace("BLOCKS", scopes)
        printed += compile_and_run(source, uses_mpi(parts), folder, *support)
    return printed


def run_fortran(blocks, folder):
    """Each block is a whole program, which uses the modules as the build has compiled them."""
    printed = ""
    for block in blocks:
        with_mpi = uses_mpi([block])
        modules = ["clmove_fortran_mpi", "clmove_fortran"] if with_mpi else ["clmove_fortran"]
        source = folder / f"{block.path.stem}.f90"
        source.write_text("\n" * (block.line - 1) + block.text)
        run(
            *("mpifort" if with_mpi else "gfortran", source, "-o", folder / "page"),
            *("-std=f2008", "-Wall", "-Wextra", "-Werror", "-fcheck=all"),
            *(f"-I{BUILD}/fortran/{name}_modules" for name in modules),
            *(BUILD / f"fortran/lib{name}.a" for name in modules),
            *(["-lclmove_mpi"] if with_mpi else []),
            *(f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclmove", "-lOpenCL"),
        )
        printed += run(*(ON_RANKS if with_mpi else []), folder / "page")
    return printed


def build_opencl(blocks, context):
    if blocks:
        source = clmove.kernel_header() + "".join(map(located, blocks))
        assert cl.Program(context, source).build("-Werror").num_kernels > 0, blocks[0]
    return ""


if __name__ == "__main__":
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == sys.argv[2]]
    print(execute(Page(Path(sys.argv[1])).code("python"), cl.Context(devices[:1])), end="")

"""Uses the package that is installed in FOLDER:  user.py FOLDER DEVICE_NAME [mpi]"""

import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

import clmove

folder, name, *extras = sys.argv[1:]
assert Path(clmove.__file__).is_relative_to(folder), clmove.__file__
assert metadata.version("clmove") == clmove.__version__

devices = [d for p in cl.get_platforms() for d in p.get_devices() if d.name == name]
context = cl.Context(devices[:1])
queue = cl.CommandQueue(context)
matrix = 1000003 * np.arange(1, 37 * 53 + 1, dtype=np.int32).reshape(37, 53)
found = cl.array.to_device(queue, np.zeros((53, 37), np.int32))
clmove.copy(queue, found, cl.array.to_device(queue, matrix).T)
assert found.get().tobytes() == matrix.T.tobytes()

if extras == ["mpi"]:
    from mpi4py import MPI

    ring = MPI.COMM_WORLD.Create_cart([MPI.COMM_WORLD.size], periods=[True])
    assert ring.size > 1
    wanted = (np.arange(-2, 12, dtype=np.int32) + 10 * ring.rank) % (10 * ring.size)
    cells = cl.array.to_device(queue, np.pad(wanted[2:-2], 2, constant_values=-1))
    clmove.Halo(queue, cells, 2, "wrap", comm=ring).update()
    assert cells.get().tobytes() == wanted.tobytes()

loaded = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
ours = [Path(path) for path in loaded if "/libclmove" in path]
assert extras or not any("/libmpi" in path for path in loaded)
assert len(ours) == 1 + len(extras) and all(path.is_relative_to(folder) for path in ours), ours

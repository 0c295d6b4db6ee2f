"""Times stencils and a redistribution on two ranks:

    mpirun -n 2 python3 -m bench.scale

Ranks that share a GPU take turns on it. With --stand-ins, rank 0 has the device to itself, and the
other runs on a CPU.
"""

import argparse
import functools
import json
import sys
from collections.abc import Callable

import pyopencl as cl
from mpi4py import MPI

from .pencils import slabs_to_pencils
from .stencils import hidden_exchange, long_run, single_steps
from .timing import Rig, Row

CASES: dict[str, Callable[[Rig], Row]] = {
    "200 x run(1) with ghosts": single_steps,
    "200 steps on two ranks": long_run,
    "exchange of a pass of 1 step": functools.partial(hidden_exchange, depth=1),
    "exchange of a pass of 4 steps": functools.partial(hidden_exchange, depth=4),
    "slabs to pencils": slabs_to_pencils,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench.scale",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--device", default="", help="a part of its name")
    parser.add_argument("--case", default="", help="only the cases whose names have this part")
    parser.add_argument("--stand-ins", action="store_true", help="rank 1 runs on a CPU")
    parser.add_argument("--quick", action="store_true", help="tiny grids, to see that all runs")
    parser.add_argument("--json", action="store_true", help="print JSON, and not a table")
    options = parser.parse_args()
    if MPI.COMM_WORLD.size != 2:
        parser.error("start 2 ranks, with mpirun")
    if not any(options.case in name for name in CASES):
        parser.error(f"no case has {options.case!r} in its name")
    return options


def open_context(options: argparse.Namespace) -> cl.Context:
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    if options.stand_ins and MPI.COMM_WORLD.rank > 0:
        devices = [device for device in devices if device.type & cl.device_type.CPU]
    else:
        devices = [device for device in devices if options.device in device.name]
    if not devices:
        sys.exit(f"rank {MPI.COMM_WORLD.rank} finds no such device")
    return cl.Context(devices[:1])


def main() -> None:
    options = parse()
    context = open_context(options)
    rig = Rig(cl.CommandQueue(context), 32 if options.quick else 256, 1 if options.quick else 5)
    rows = {name: case(rig) for name, case in CASES.items() if options.case in name}
    if MPI.COMM_WORLD.rank == 0 and options.json:
        listed = [{"suite": "ranks", "case": name, **row._asdict()} for name, row in rows.items()]
        print(json.dumps({"device": rig.queue.device.name, "rows": listed}))
    elif MPI.COMM_WORLD.rank == 0:
        print(f"2 ranks on {rig.queue.device.name}")
        for name, row in rows.items():
            times = ", ".join(
                f"{part} {1e3 * seconds:.3g}" for part, seconds in row.seconds.items()
            )
            print(f"{name:32}{row.value:6.2f} {row.figure:28} ms: {times}")
    if wrong := [name for name, row in rows.items() if not row.verified]:
        sys.exit(f"the result of {wrong[0]!r} is wrong")


main()

"""The sag of a loaded square membrane, to a tolerance: `python poisson.py [FILE [DEVICE]]`.

It solves Poisson's equation by red-black over-relaxation, and checks the middle against the series
solution. DEVICE is a part of a device's name. It needs Pillow.
"""

import sys

import numpy as np
import pyopencl as cl
from PIL import Image

import clmove

SIDE = 257  # points, with the fixed rim
TOLERANCE = 2e-7
SAG = 0.0736714  # of the unit square under a unit load


def colour(parity: int) -> str:
    return f"""if ((CLMV_INDEX(0) + CLMV_INDEX(1)) % 2 == {parity}) {{
                 float gap = 0.25f * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1) + load) - u(0,0);
                 u_next = u(0,0) + omega * gap;
                 change_next = fabs(gap);
               }}"""


def main(path: str = "poisson.png", device: str = "") -> None:
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if device in d.name]
    if not devices:
        sys.exit(f"No device has {device!r} in its name.")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    spacing = 1 / (SIDE - 1)
    u = clmove.to_device(queue, np.zeros((SIDE, SIDE), "f4"))
    change = np.zeros((), "f4")
    solver = clmove.Stencil(
        queue,
        [colour(0), colour(1)],
        {"u": u},
        params={"load": spacing**2, "omega": float(2 / (1 + np.sin(np.pi * spacing)))},
        boundary="keep",
        reductions={"change": ("max", change)},
    )
    solver.run(100_000, every=50, until=lambda: change < TOLERANCE)

    sag = clmove.get(queue, u)
    error = sag[SIDE // 2, SIDE // 2] / SAG - 1
    print(f"Poisson's equation on {queue.device.name}")
    print(f"After {solver.step} steps no point is off by more than {change:.1e}")
    print(f"The middle sags by {sag.max():.5f}: {error:+.3%} from the series solution")
    if not abs(error) < 0.001:
        sys.exit("The solution is wrong.")
    bands = np.floor(12 * sag / sag.max())[..., None] / 12
    shades = np.clip(3 * bands - [2, 1, 0], 0, 1)
    Image.fromarray((255 * shades).astype(np.uint8)).resize((2 * SIDE, 2 * SIDE)).save(path)
    print(f"Its contours are in {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Lattice Boltzmann flow along a duct and around a ball: `python duct_flow.py [FILE [DEVICE]]`.

The lattice is D3Q19: a field for each of 19 velocities. The flow through the empty duct is checked
against its series solution. DEVICE is a part of a device's name. It needs Pillow.
"""

import itertools
import sys

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from PIL import Image

import clmove

SHAPE = (22, 34, 96)  # z, y and x, with the walls. The flow goes along x, which wraps.
VISCOSITY = 0.1
FORCE = 2e-4

# Opposite velocities have mirrored places in this list.
VELOCITIES = [c for c in itertools.product((-1, 0, 1), repeat=3) if np.dot(c, c) <= 2]
WEIGHTS = [(1 / 3, 1 / 18, 1 / 36)[np.dot(c, c)] for c in VELOCITIES]


def body() -> str:
    """A cell takes what flies in. A wall sends it back, and a fluid relaxes and pushes it."""
    lines = ["float rho = 0, jz = 0, jy = 0, jx = 0;"]
    for i, (z, y, x) in enumerate(VELOCITIES):
        lines.append(f"float g{i} = f{i}({-z}, {-y}, {-x});")
        lines.append(f"rho += g{i}; jz += {z} * g{i}; jy += {y} * g{i}; jx += {x} * g{i};")
    lines.append("float vz = jz / rho, vy = jy / rho, vx = jx / rho;")
    lines.append("float rest = 1 - 1.5f * (vz * vz + vy * vy + vx * vx), along, goal;")
    for i, ((z, y, x), weight) in enumerate(zip(VELOCITIES, WEIGHTS, strict=True)):
        lines.append(f"along = {z} * vz + {y} * vy + {x} * vx;")
        lines.append(f"goal = {weight}f * rho * (rest + along * (3 + 4.5f * along));")
        relaxed = f"g{i} + omega * (goal - g{i}) + {3 * weight * x}f * force"
        lines.append(f"f{i}_next = wall(0, 0, 0) ? g{18 - i} : {relaxed};")
    return "\n".join(lines)


def exact_flow_rate(height: int, width: int) -> float:
    """The volume that passes a rectangular duct in a step."""
    odd = np.arange(1, 100, 2)
    series = (np.tanh(odd * np.pi * width / (2 * height)) / odd**5.0).sum()
    between_plates = FORCE * height**3 * width / (12 * VISCOSITY)
    return float(between_plates * (1 - 192 * height / (np.pi**5 * width) * series))


def main(path: str = "duct_flow.png", device: str = "") -> None:
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if device in d.name]
    if not devices:
        sys.exit(f"No device has {device!r} in its name.")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    solid = np.ones(SHAPE, bool)
    solid[1:-1, 1:-1] = False
    wall = clmove.to_device(queue, solid)
    fields = {
        f"f{i}": clmove.to_device(queue, np.full(SHAPE, w, "f4")) for i, w in enumerate(WEIGHTS)
    }
    params = {"omega": 1 / (3 * VISCOSITY + 0.5), "force": FORCE}
    stencil = clmove.Stencil(queue, body(), fields, {"wall": wall}, params=params, boundary="wrap")

    def speed_after(steps: int) -> NDArray[np.float64]:
        """Along x, in the middle of the last step's push."""
        stencil.run(steps)
        populations = np.array([clmove.get(queue, field) for field in fields.values()], float)
        momentum = np.tensordot([x for _, _, x in VELOCITIES], populations, 1) - FORCE / 2
        return np.where(solid, 0, momentum / populations.sum(axis=0))

    rate = speed_after(2000)[..., 0].sum()
    error = rate / exact_flow_rate(SHAPE[0] - 2, SHAPE[1] - 2) - 1
    print(f"Flow along a duct, D3Q19 on {queue.device.name}")
    print(f"{rate:.2f} cells of fluid pass in a step: {error:+.2%} from the series solution")
    if not abs(error) < 0.01:
        sys.exit("The flow is wrong.")

    z, y, x = np.indices(SHAPE)
    solid |= (z - 10.5) ** 2 + (y - 14) ** 2 + (x - 28) ** 2 < 6**2
    clmove.copy(queue, wall, solid)
    plane = speed_after(500)[SHAPE[0] // 2]
    shades = np.clip(3 * plane[..., None] / plane.max() - [0, 1, 2], 0, 1)
    picture = Image.fromarray((255 * shades).astype(np.uint8))
    picture.resize((8 * SHAPE[2], 8 * SHAPE[1]), Image.Resampling.BICUBIC).save(path)
    print(f"Then a ball is put in its way: see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])

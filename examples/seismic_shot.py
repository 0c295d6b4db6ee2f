"""A seismic shot over two layers, and its gather: `python seismic_shot.py [FILE [DEVICE]]`.

The echo from the lower layer is checked against the time that its path takes. Lengths are in cells,
and times in steps. DEVICE is a part of a device's name. It needs Pillow.
"""

import sys

import numpy as np
import pyopencl as cl
from PIL import Image

import clmove

DEPTH, WIDTH, SPONGE, STEPS = 300, 600, 50, 1400
SURFACE, LAYER = 60.5, 180  # the depths of the source and the receivers, and of the lower layer
SPEEDS = (0.3, 0.45)
PERIOD, DELAY = 50, 75  # of the wavelet

BODY = """
float laplacian = -5 * u(0,0) + 4.0f / 3 * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1))
                              - 1.0f / 12 * (u(-2,0) + u(2,0) + u(0,-2) + u(0,2));
float inertia = down(0,0) * across(0,0) * (u(0,0) - p(0,0));
u_next = u(0,0) + inertia + speed(0,0) * speed(0,0) * laplacian;
p_next = u(0,0);
"""


def sponge(length: int) -> "np.typing.NDArray[np.float32]":
    """The part of its motion that a cell keeps in a step, which falls towards both ends."""
    inside = np.minimum(np.arange(length), np.arange(length)[::-1])
    return (1 - 0.1 * np.clip(1 - inside / SPONGE, 0, 1) ** 2).astype("f4")


def main(path: str = "seismic_shot.png", device: str = "") -> None:
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if device in d.name]
    if not devices:
        sys.exit(f"No device has {device!r} in its name.")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    phase = (np.pi * (np.arange(STEPS) - DELAY) / PERIOD) ** 2
    wavelet = ((1 - 2 * phase) * np.exp(-phase)).astype("f4")[:, None]
    columns = np.arange(SPONGE, WIDTH - SPONGE)
    gather = np.zeros((STEPS, len(columns)), "f4")
    speed = np.where(np.arange(DEPTH) < LAYER, *SPEEDS).astype("f4")
    clmove.Stencil(
        queue,
        BODY,
        fields={name: clmove.to_device(queue, np.zeros((DEPTH, WIDTH), "f4")) for name in "up"},
        inputs={"speed": speed[:, None], "down": sponge(DEPTH)[:, None], "across": sponge(WIDTH)},
        sources=clmove.Points("u", [(SURFACE, WIDTH / 2)], wavelet),
        receivers=clmove.Points("u", [(SURFACE, float(column)) for column in columns], gather),
    ).run(STEPS)

    # Beside the source, the echo comes as if from its mirror image. So it is timed against the
    # direct wave at a receiver that is 100 cells away.
    path_length = 2 * (LAYER - 0.5 - SURFACE)
    middle = WIDTH // 2 - SPONGE
    direct, echo = gather[:, middle + 100].argmax(), 600 + gather[600:, middle].argmax()
    found = 100 + (echo - direct) * SPEEDS[0]
    print(f"A seismic shot with {len(columns)} receivers on {queue.device.name}")
    print(f"The echo has come {found:.1f} cells, of {path_length:.0f} to the lower layer and back")
    if not abs(found - path_length) < 2:
        sys.exit("The echo is wrong.")
    shades = np.clip(0.5 + 2 * gather / gather[:, middle + 100].max(), 0, 1)
    Image.fromarray((255 * shades[::2]).astype(np.uint8)).save(path)
    print(f"The gather, with time running down, is in {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])

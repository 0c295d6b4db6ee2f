"""Two chemicals that react and diffuse into a maze: `python gray_scott.py [FILE [STEPS]]`.

It needs Pillow. Ctrl-C stops the run at a whole step, and the picture shows that step.
"""

import contextlib
import sys

import numpy as np
import pyopencl as cl
from PIL import Image

import clmove

BODY = """
float a = u(0,0), b = v(0,0), reaction = a * b * b;
u_next = a + 0.16f * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1) - 4 * a) - reaction + feed * (1 - a);
v_next = b + 0.08f * (v(-1,0) + v(1,0) + v(0,-1) + v(0,1) - 4 * b) + reaction - (feed + kill) * b;
"""


def main(path: str = "gray_scott.png", steps: str = "10000") -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    seeds = np.kron(np.random.default_rng(0).random((64, 64)) < 0.03, np.ones((8, 8), np.float32))
    u = clmove.to_device(queue, 1 - seeds / 2)
    # A trace everywhere: a CPU is slow on the subnormal numbers at the edge of nothing.
    v = clmove.to_device(queue, seeds / 4 + np.float32(0.01))

    stencil = clmove.Stencil(
        queue, BODY, {"u": u, "v": v}, params={"feed": 0.029, "kill": 0.057}, boundary="wrap"
    )
    print(stencil.explain(), end="")
    with contextlib.suppress(KeyboardInterrupt):
        stencil.run(int(steps), progress=lambda done, total: print(f"{done} of {total}", end="\r"))

    result = clmove.get(queue, v)
    shades = np.clip(3 * result[..., None] / result.max() - [2, 1, 0], 0, 1)
    Image.fromarray((255 * shades).astype(np.uint8)).save(path)
    print(f"Gray-Scott after {stencil.step} steps on {queue.device.name}: see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])

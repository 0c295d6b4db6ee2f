"""Light from a wire meets a glass rod: `python yee_scatterer.py [FILE [DEVICE]]`.

It is Yee's scheme in two dimensions, inside an absorbing layer (a CPML). Without the rod, the
wave's height is checked against that in open space. DEVICE is a part of a device's name. It needs
Pillow.
"""

import sys

import numpy as np
import pyopencl as cl
from PIL import Image

import clmove

SIDE, LAYER, STEPS = 320, 12, 1600
WAVELENGTH, DT = 24, 0.5  # in cells, and the cells that light crosses in a step
WIRE, PROBE = (160, 80), (160, 200)

UPDATE_H = (
    "hx_next = hx(0,0) - dt * (ez(0,1) - ez(0,0)); hy_next = hy(0,0) + dt * (ez(1,0) - ez(0,0));"
)
UPDATE_E = "ez_next = ez(0,0) + dt / eps(0,0) * (hy(0,0) - hy(-1,0) - hx(0,0) + hx(0,-1));"
FUNCTIONS = """float recall(float memory, float decay, float slope) {
  return decay * (memory + slope) - slope;
}"""


def layers(field: str, sign: str, slope: str, axis: int) -> list[clmove.Stage]:
    """At both ends of an axis, a field also follows a fading memory of a slope along that."""
    memory = f"m_{field}{axis}"
    body = f"""{memory}_next = recall({memory}(0,0), decay_{field[0]}{axis}(0,0), {slope});
               {field}_next = {field}(0,0) {sign} dt * {memory}_next;"""
    ends = (np.s_[:LAYER], np.s_[-LAYER - 1 :])
    return [clmove.Stage(body, (end, ...) if axis == 0 else (..., end)) for end in ends]


def main(path: str = "yee_scatterer.png", device: str = "") -> None:
    devices = [d for p in cl.get_platforms() for d in p.get_devices() if device in d.name]
    if not devices:
        sys.exit(f"No device has {device!r} in its name.")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    names = ["ez", "hx", "hy", "m_hy0", "m_hx1", "m_ez0", "m_ez1"]
    fields = {name: clmove.to_device(queue, np.zeros((SIDE, SIDE), "f4")) for name in names}
    eps = np.ones((SIDE, SIDE), "f4")
    inputs = {"eps": eps}
    for kind, shift in (("e", 0), ("h", 0.5)):
        depth = np.abs(np.arange(SIDE) + shift - (SIDE - 1) / 2) - (SIDE - 1) / 2 + LAYER
        decay = np.exp(-2 * DT * np.clip(depth / LAYER, 0, 1) ** 3).astype("f4")
        inputs |= {f"decay_{kind}0": decay[:, None], f"decay_{kind}1": decay}
    stages: list[str | clmove.Stage] = [
        UPDATE_H,
        *layers("hy", "+", "ez(1,0) - ez(0,0)", 0),
        *layers("hx", "-", "ez(0,1) - ez(0,0)", 1),
        UPDATE_E,
        *layers("ez", "+", "hy(0,0) - hy(-1,0)", 0),
        *layers("ez", "-", "hx(0,0) - hx(0,-1)", 1),
    ]
    omega, times = 2 * np.pi / WAVELENGTH, DT * np.arange(2 * STEPS)[:, None]
    current = np.sin(omega * times) * np.tanh(times / 60) ** 2
    record = np.zeros((2 * STEPS, 1), "f4")
    stencil = clmove.Stencil(
        queue,
        stages,
        fields,
        inputs,
        params={"dt": DT},
        boundary="constant",
        functions=FUNCTIONS,
        sources=clmove.Points("ez", [WIRE], DT * current),
        receivers=clmove.Points("ez", [PROBE], record),
    )

    stencil.run(STEPS)
    distance = PROBE[1] - WIRE[1]
    error = record[STEPS - 100 : STEPS].max() / np.sqrt(omega / (8 * np.pi * distance)) - 1
    print(f"Light from a wire, in {len(stages)} stages on {queue.device.name}")
    print(f"{distance} cells away, its height is {error:+.2%} from that in open space")
    if not abs(error) < 0.02:
        sys.exit("The wave is wrong.")

    y, x = np.indices(eps.shape)
    eps[(y - 160) ** 2 + (x - 180) ** 2 < 45**2] = 2.25
    stencil.run(STEPS)
    wave = clmove.get(queue, fields["ez"])[..., None] / 0.02
    shades = np.clip(1 - np.maximum(wave * [0, 1, 1], -wave * [1, 1, 0]), 0, 1)
    shades *= np.where(eps > 1, 0.85, 1)[..., None]
    Image.fromarray((255 * shades).astype(np.uint8)).resize((2 * SIDE, 2 * SIDE)).save(path)
    print(f"Then a glass rod is put in its way: see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])

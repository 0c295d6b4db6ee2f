"""Copies that PyOpenCL refuses on strided arrays, each checked against NumPy."""

import numpy as np
import pyopencl as cl

import clmove


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    image = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)

    planes = clmove.to_device(queue, image.transpose(2, 0, 1))
    clmove.copy(queue, planes, planes[:, ::-1])
    clmove.fill(queue, planes[1, ::2, ::2], 0)
    result = clmove.get(queue, clmove.stack(queue, [planes[2], planes[1], planes[0]], axis=-1))

    expected = image[::-1, :, ::-1].copy()
    expected[::2, ::2, 1] = 0
    np.testing.assert_array_equal(result, expected)
    print(f"An image split, flipped, masked and joined again on {queue.device.name}: right")


if __name__ == "__main__":
    main()

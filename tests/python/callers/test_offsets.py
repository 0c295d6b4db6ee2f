"""Plans and halos that are rebound to other offsets, against NumPy."""

import numpy as np
import pyopencl as cl
import pytest
from layouts import Memory

import clmove
from clmove import Fill, Move

SIDE = 6
LEVEL = 4 * SIDE * SIDE + 16  # bytes, with a gap for odd offsets


def level(memory, number, skew=0, dtype=np.int32):
    """An array in the memory, and its twin."""
    layout = {"shape": (SIDE, SIDE), "dtype": dtype, "strides": (4 * SIDE, 4)}
    return memory.arrays(layout | {"offset": number * LEVEL + skew})


def padded(u):
    u[...] = np.pad(u[1:-1, 1:-1], 1, "wrap")


def test_a_halo_goes_from_one_slice_to_the_next(queue):
    expected = np.random.default_rng(1).random((3, 7, 9), np.float32)
    u = clmove.to_device(queue, expected)
    halo = clmove.Halo(queue, u[0])
    halo.rebind(u[1])
    halo.update()
    padded(expected[1])
    np.testing.assert_array_equal(u.get(), expected)


@pytest.mark.parametrize("device_shape", ["cpu", "gpu"])
def test_the_fields_of_a_halo_take_any_levels_of_any_buffers(queue, device_shape):
    rng = np.random.default_rng(2)
    memories = [Memory(queue, 4 * LEVEL, True, seed) for seed in range(2)]
    halo = clmove.Halo(queue, [level(memories[0], n)[0] for n in (0, 1)], device_shape=device_shape)
    halo.prepare(0)
    for turn in range(40):
        # Mostly in one buffer, where earlier places come back.
        places = rng.permutation(4 if turn % 8 else 8)[:2]
        skews = rng.choice([1, 4, 8], 2) if turn % 8 == 0 else (0, 0)
        fields = [level(memories[p // 4], p % 4, s) for p, s in zip(places, skews, strict=True)]
        halo.rebind([array for array, _ in fields])
        chosen = [0] if turn % 3 == 0 else [0, 1]
        halo.update(chosen)
        for index in chosen:
            padded(fields[index][1])
        for seed, memory in enumerate(memories):
            memory.check()
            memory.expected[:] = np.random.default_rng([turn, seed]).permutation(memory.expected)
            cl.enqueue_copy(queue, memory.buffer, memory.expected)


def test_fields_that_would_overlap_are_refused(queue):
    memory = Memory(queue, 3 * LEVEL, True, 3)
    (a, twin), b = level(memory, 0), level(memory, 1)[0]
    halo = clmove.Halo(queue, [a, b])
    with pytest.raises(ValueError, match="fields 0 and 1 would overlap"):
        halo.rebind([level(memory, 1, 8)[0], None])
    halo.update(0)
    padded(twin)
    memory.check()


def test_a_plan_of_every_kind_of_move_takes_any_levels(queue):
    rng = np.random.default_rng(4)
    memory, lists = Memory(queue, 3 * LEVEL, True, 5), Memory(queue, 64, True, 6)
    host, rows = np.zeros((SIDE, SIDE), np.int32), [3, 0, 3]
    # Small numbers at every fourth byte from 0 on, and from 33 on.
    lists.expected[:] = 0
    lists.expected[:32:4], lists.expected[33:65:4] = rng.integers(SIDE, size=(2, 8))
    cl.enqueue_copy(queue, lists.buffer, lists.expected)

    def moves(a, b, c, listed):
        return [
            (b, a.T),
            Fill(a[1, ::2], 7),
            Move(c, b[:3], op="add", dst_indices=rows),
            Move(a[3:], c, src_indices=listed),
            (host, a),
        ]

    def draw():
        # Levels may coincide, which the plan has to see anew.
        levels = [level(memory, n, rng.choice([0, 0, 4, 3])) for n in rng.integers(3, size=3)]
        offset = int(rng.choice([0, 8, 33]))
        return [*levels, lists.arrays({"shape": (3,), "dtype": np.int32, "offset": offset})]

    apart = [array for array, _ in (*(level(memory, n, 8) for n in range(3)), draw()[3])]
    for _ in range(12):
        plan = clmove.Plan(queue, moves(*apart))
        arrays, (a, b, c, listed) = zip(*draw(), strict=True)
        plan.rebind(moves(*arrays))
        plan.run()
        b[...] = a.T.copy()
        a[1, ::2] = 7
        np.add.at(c, rows, b[:3].copy())
        a[3:] = c[listed]
        memory.check()
        np.testing.assert_array_equal(host, a)


def test_a_bad_index_of_an_earlier_run_is_still_the_plans(queue):
    u = clmove.to_device(queue, np.zeros((3, 4), np.int32))
    rows = clmove.to_device(queue, np.int32([[0, 9, 1, 2], [0, 1, 2, 3]]))
    plan = clmove.Plan(queue, [Move(u[0], u[2], src_indices=rows[0])])
    plan.run()
    plan.rebind([Move(u[1], u[2], src_indices=rows[1])])
    with pytest.raises(IndexError, match=r"src_indices\[1\]"):
        plan.check_indices()
    plan.run()
    plan.check_indices()


def test_views_that_share_bytes_cannot_part(queue):
    u = clmove.to_device(queue, np.arange(12))
    plan = clmove.Plan(queue, [(u[1:5], u[:4])])
    with pytest.raises(ValueError, match=r"the aliasing changes.* of move 0"):
        plan.rebind([(u[8:], u[:4])])
    plan.rebind([(u[8:], u[7:11])])
    plan.run()
    assert u.get().tolist() == [*range(8), 7, 8, 9, 10]

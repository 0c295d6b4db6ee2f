"""Buffers over host memory, and mapped ones, may overlap host arrays and each other."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere

import clmove

PAGE = 4096
WAYS = ["host", "buffer", "sub-buffer"]


def memory(count, dtype="i4"):
    """Distinct numbers, from the start of a page."""
    room = np.empty(count * np.dtype(dtype).itemsize + PAGE, np.uint8)
    host = room[-room.ctypes.data % PAGE :].view(np.uint8)[: room.size - PAGE].view(dtype)
    host[...] = np.arange(count)
    return host


def reach(queue, host, way="buffer"):
    """An array of all but the first page of `host`."""
    inner = host[PAGE // host.itemsize :]
    if way == "host":
        return inner
    flags = cl.mem_flags.USE_HOST_PTR
    if way == "buffer":
        data = cl.Buffer(queue.context, flags, hostbuf=inner)
    else:
        parent = cl.Buffer(queue.context, flags, hostbuf=host)
        data = parent.get_sub_region(PAGE, inner.nbytes)
        data.parent = parent  # Intel's runtime disowns one that only its sub-buffers hold
    return cla.Array(queue, inner.shape, inner.dtype, data=data)


def works_in_place(queue):
    return queue.device.type == cl.device_type.CPU and not queue.device.vendor.startswith("Mesa")


def square(a):
    return a.reshape(600, 600)


PAIRS = {
    "reversed": (lambda a: a, lambda a: a[::-1]),
    "to reversed": (lambda a: a[::-1], lambda a: a),
    "shifted": (lambda a: a[3:], lambda a: a[:-3]),
    "transposed": (square, lambda a: square(a).T),
    "same": (lambda a: a, lambda a: a),
}


@pytest.mark.parametrize("dst_way", WAYS)
@pytest.mark.parametrize("src_way", WAYS)
@pytest.mark.parametrize("op", ["copy", "add"])
def test_a_move_may_overlap_by_any_way(unordered_queue, dst_way, src_way, op):
    queue = unordered_queue
    for name, (to, source) in PAIRS.items():
        host = memory(1024 + 600 * 600)
        expected = host[1024:].copy()
        to(expected)[...] = source(expected) + (to(expected) if op == "add" else 0)
        dst, src = reach(queue, host, dst_way), reach(queue, host, src_way)
        clmove.copy(queue, to(dst), source(src), op=op)
        assert (clmove.get(queue, dst) == expected).all(), name


@pytest.mark.parametrize("transfer", ["plain", "rect", "pipeline", "mapped"])
@pytest.mark.parametrize("ways", [("host", "buffer"), ("buffer", "host")])
def test_every_transfer_may_overlap(queue, transfer, ways):
    host = memory(1024 + 50_000)
    expected = host[1024:][::-1].copy()
    dst, src = (reach(queue, host, way) for way in ways)
    clmove.Plan(queue, [(dst, src[::-1])], transfer=transfer, staging_bytes=20_000).run()
    assert (clmove.get(queue, dst) == expected).all()


@pytest.mark.parametrize("list_way", ["host", "buffer"])
def test_a_list_may_lie_in_the_destination(queue, list_way):
    host = memory(1024 + 20_000)
    host[1024:] = np.random.default_rng(1).permutation(20_000)
    expected = host[1024:].copy()
    expected[expected.copy()] = np.arange(20_000)
    dst, values = reach(queue, host), clmove.to_device(queue, np.arange(20_000, dtype="i4"))
    clmove.scatter(queue, dst, reach(queue, host, list_way), values)
    assert (dst.get() == expected).all()


def test_a_copy_between_contexts_may_overlap(queue):
    far = queue_elsewhere(queue.context.devices)
    host = memory(1024 + 300_000)
    expected = host[1024:][::-1].copy()
    dst = reach(queue, host)
    clmove.copy(queue, dst, reach(far, host)[::-1])
    assert (dst.get() == expected).all()


def test_pinned_memory_may_lie_under_a_buffer(queue):
    host = clmove.pinned_empty(queue, 1024 + 100_000, "i4")
    host[...] = np.arange(host.size)
    expected = host[1024:][::-1].copy()
    dst = reach(queue, host)
    clmove.copy(queue, dst, host[1024:][::-1])
    assert (dst.get() == expected).all()


def test_a_mapped_buffer_overlaps_its_mapping(queue):
    if not works_in_place(queue):
        pytest.skip("only on a CPU is a mapping the buffer itself")
    values = np.arange(300_000, dtype="i4")
    a, b = clmove.to_device(queue, values), cla.empty(queue, values.shape, values.dtype)
    mapped = a.map_to_host()
    clmove.copy(queue, a, mapped[::-1])
    assert (mapped == values[::-1]).all()
    clmove.Plan(queue, [(a, a[::-1]), (b, mapped)]).run()
    mapped.base.release(queue)
    assert (b.get() == values).all()


@pytest.mark.parametrize("ways", [("buffer", "host"), ("host", "buffer"), ("buffer", "buffer")])
def test_a_later_move_sees_an_earlier_one_or_is_refused(queue, ways):
    host = memory(1024 + 5000)
    written, read = (reach(queue, host, way) for way in ways)
    sevens, found = clmove.to_device(queue, np.full(5000, 7, "i4")), cla.empty(queue, 5000, "i4")
    moves = [(written, sevens), (found, read)]
    if not works_in_place(queue):
        with pytest.raises(ValueError, match=r"move 1 reads .* move 0 .*CL_MEM_USE_HOST_PTR"):
            clmove.Plan(queue, moves)
        moves.insert(1, (read, written))
    clmove.Plan(queue, moves).run()
    assert (found.get() == 7).all()


@pytest.mark.parametrize("way", ["host", "buffer"])
def test_rebinding_cannot_make_an_overlap(queue, way):
    one, other = memory(2048), memory(2048)
    dst = reach(queue, one)
    plan = clmove.Plan(queue, [(dst, reach(queue, other, way)[::-1])])
    with pytest.raises(ValueError, match="would overlap"):
        plan.rebind([(dst, reach(queue, one, way)[::-1])])


@pytest.mark.parametrize("way", WAYS)
def test_halos_and_stencils_refuse_fields_that_overlap(queue, way):
    host, other = memory(2048, "f4"), memory(2048, "f4")
    u, v, apart = reach(queue, host), reach(queue, host, way), reach(queue, other, way)
    with pytest.raises(ValueError, match="overlaps field 0"):
        clmove.Halo(queue, [u, v])
    with pytest.raises(ValueError, match="would overlap"):
        clmove.Halo(queue, [u, apart]).rebind([u, v])
    with pytest.raises(ValueError, match="share memory"):
        clmove.Stencil(queue, "u_next = v(1);", {"u": u}, {"v": v})


def test_a_stencil_may_end_in_its_own_field_by_another_way(queue):
    host = memory(1024 + 4096, "f4")
    expected = np.roll(host[1024:], 1)
    stencil = clmove.Stencil(queue, "u_next = u(-1);", {"u": reach(queue, host)}, boundary="wrap")
    out = reach(queue, host)
    stencil.run(out={"u": out})
    assert (out.get() == expected).all()

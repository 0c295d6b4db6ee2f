"""Copies between contexts, and the options for transfers."""

import multiprocessing
import time
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest
from elsewhere import queue_elsewhere
from hypothesis import given
from hypothesis import strategies as st
from layouts import DTYPES, SHAPES, Memory, assert_same, assign, draw_array, layouts

import clmove


def fresh_queue(context):
    return queue_elsewhere(context.devices)


@pytest.fixture(scope="module")
def other_queue(context):
    other = fresh_queue(context)
    clmove.configure(other, staging_bytes=20_000)
    yield other
    clmove.release(other.context)


@given(st.data(), SHAPES, DTYPES, st.sampled_from(["plain", "rect", "pipeline", "mapped"]))
def test_every_transfer_is_right(queue, data, shape, dtype, transfer):
    dst, dst_twin, dst_memory = draw_array(data, queue, shape, dtype, 1)
    src, src_twin, src_memory = draw_array(data, queue, shape, dtype, 2)
    clmove.Plan(queue, [(dst, src)], transfer=transfer, staging_bytes=4001).run()
    assign(dst_twin, src_twin)
    dst_memory.check()
    src_memory.check()


@given(st.data(), SHAPES, DTYPES, st.booleans())
def test_copy_crosses_contexts(queue, other_queue, data, shape, dtype, outwards):
    (to, size), (source, other_size) = (data.draw(layouts(shape, dtype)) for _ in range(2))
    dst_memory = Memory(other_queue if outwards else queue, size, True, 1)
    src_memory = Memory(queue if outwards else other_queue, other_size, True, 2)
    (dst, dst_twin), (src, src_twin) = dst_memory.arrays(to), src_memory.arrays(source)
    clmove.copy(queue, dst, src).wait()
    assign(dst_twin, src_twin)
    dst_memory.check()
    src_memory.check()


def test_to_device_takes_an_array_of_another_context(queue, other_queue):
    values = np.arange(600.0).reshape(20, 30)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(other_queue))
    far = cla.to_device(other_queue, values, allocator=pool)
    assert_same(clmove.to_device(queue, far.T.with_queue(None)), values.T.copy())
    with pytest.raises(ValueError, match="neither dst nor src"):
        clmove.copy(fresh_queue(queue.context), cla.empty(queue, (20, 30), "f8"), far)


def test_small_moves_share_a_transfer(queue):
    parts = [np.full(100, i, np.float32) for i in range(10)]
    targets = [cla.empty(queue, 100, np.float32) for _ in parts]
    plan = clmove.Plan(queue, zip(targets, parts, strict=True))
    assert (plan.transfers, plan.launches) == (1, 1)
    plan.run()
    for target, part in zip(targets, parts, strict=True):
        assert_same(target, part)


def thread_states():
    """By thread id. S is asleep."""
    paths = Path("/proc/self/task").iterdir()
    return {path.name: (path / "stat").read_text().rpartition(") ")[2][0] for path in paths}


def test_configured_threads_start_on_demand_and_sleep(context):
    queue = fresh_queue(context)
    values = np.arange(1 << 20)
    clmove.configure(queue, threads=4)
    before = thread_states()
    clmove.get(queue, values[:100])
    assert thread_states().keys() == before.keys()
    assert_same(clmove.get(queue, values), values)
    helpers = thread_states().keys() - before.keys()
    assert len(helpers) == 3
    for _ in range(1000):
        if all(thread_states()[helper] == "S" for helper in helpers):
            break
        time.sleep(0.01)
    else:
        pytest.fail("idle threads keep running")
    clmove.release(queue.context)


def test_bad_configurations_are_refused(context):
    queue = fresh_queue(context)
    with pytest.raises(ValueError, match="threads must be positive"):
        clmove.configure(queue, threads=0)
    with pytest.raises(TypeError, match="must be an integer"):
        clmove.configure(queue, staging_bytes=1e6)
    with pytest.raises(ValueError, match="the least is 64"):
        clmove.configure(queue, staging_bytes=10)
    clmove.release(queue.context)


def test_settings_add_up_and_do_not_change_under_pinned_arrays(context):
    queue = fresh_queue(context)
    assert clmove.configure(queue).staging_bytes == 64 << 20
    clmove.configure(queue, threads=5)
    assert clmove.configure(queue, staging_bytes=1000) == clmove.Settings(5, 1000)
    assert clmove.configure(queue, mailbox_bytes=9) == clmove.Settings(5, 1000, 9)
    pinned = clmove.pinned_empty(queue, 3)
    assert clmove.configure(queue, threads=5).threads == 5
    with pytest.raises(ValueError, match="there are pinned arrays"):
        clmove.configure(queue, threads=2)
    del pinned
    assert clmove.configure(queue, threads=2) == clmove.Settings(2, 1000, 9)
    clmove.release(queue.context)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_may_drop_what_it_inherits(context):
    queue = fresh_queue(context)
    clmove.configure(queue, threads=2)
    arrays = [clmove.pinned_empty(queue, 1 << 20)]
    clmove.get(queue, arrays[0])

    def drop():
        arrays.clear()
        clmove.release(queue.context)

    child = multiprocessing.get_context("fork").Process(target=drop, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    drop()

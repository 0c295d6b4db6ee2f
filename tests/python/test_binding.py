"""The compiled binding: its stubs, the GIL, references, and what it keeps between calls."""

import contextlib
import faulthandler
import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere

import clmove

COMPLETE = cl.command_execution_status.COMPLETE
SHIFT = "u_next = u(1) + k;"


def numbered(queue, start=0):
    return cla.to_device(queue, np.arange(start, start + 4, dtype=np.int32))


def test_the_stubs_are_those_of_the_modules(tmp_path):
    # Reading the types of the other packages would take ten times as long.
    skipped = "[mypy-numpy.*,pyopencl.*,mpi4py.*]\nfollow_imports=skip\nfollow_imports_for_stubs=1"
    (tmp_path / "mypy.ini").write_text(f"[mypy]\n{skipped}\n")
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file", "mypy.ini"]
    command += ["clmove._native", "clmove._native_mpi"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


def across(queue, there, _):
    far = numbered(queue_elsewhere(queue.context.devices))
    return lambda: clmove.copy(queue, far, there)


# Each takes a queue, a device array and a host array, and makes a call that waits for the queue.
BLOCKING = {
    "copy": lambda q, there, here: lambda: clmove.copy(q, here, there),
    "move": lambda q, there, here: lambda: clmove.copy(q, here, there, op="add"),
    "fill": lambda q, there, here: lambda: clmove.fill(q, here, 1),
    "across": across,
    "check_indices": lambda q, there, here: lambda: clmove.check_indices(q),
    "plan": lambda q, there, here: clmove.Plan(q, [(here, there)]).run,
    "halo": lambda q, there, here: clmove.Halo(q, here).update,
    "group": lambda q, there, here: clmove.HaloGroup([q], [here]).update,
    "stencil": lambda q, there, here: clmove.Stencil(q, SHIFT, {"u": here}, params={"k": 0}).run,
}


@pytest.mark.parametrize("kind", BLOCKING)
def test_other_threads_run_while_a_call_blocks(context, kind, capfd):
    """The call can end only once another thread has run, which gets the GIL only if it is given."""
    queue = cl.CommandQueue(context)
    call = BLOCKING[kind](queue, numbered(queue), np.zeros(4, np.int32))
    call()
    gate, go, seen = cl.UserEvent(context), threading.Event(), []

    def open_gate():
        go.wait()
        seen.append("opened")
        gate.set_status(COMPLETE)

    opener = threading.Thread(target=open_gate)
    opener.start()
    held = cl.enqueue_marker(queue, wait_for=[gate])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    # A thread that blocks with the GIL is beyond the reach of pytest's timeout.
    faulthandler.dump_traceback_later(100, exit=True, file=sys.__stderr__)
    try:
        with capfd.disabled():
            go.set()
            call()
            seen.append("returned")
    finally:
        faulthandler.cancel_dump_traceback_later()
        sys.setswitchinterval(interval)
        opener.join()
    assert seen == ["opened", "returned"]
    held.wait()


def test_calls_and_refusals_leak_nothing(context):
    queue = cl.CommandQueue(context)
    a, b, here = numbered(queue), numbered(queue), np.zeros(4, np.int32)
    rows, short, pinned = numbered(queue), a[1:], clmove.pinned_empty(queue, 4, np.int32)
    plan, halo = clmove.Plan(queue, [(a, b)]), clmove.Halo(queue, a)
    group = clmove.HaloGroup([queue, queue], [a, b])
    stencil = clmove.Stencil(queue, SHIFT, {"u": a}, params={"k": 0})
    earlier = cl.enqueue_marker(queue)
    calls = [
        lambda: clmove.copy(queue, a, b, wait_for=[earlier]),
        lambda: clmove.copy(queue, here[::-1], a),
        lambda: clmove.copy(queue, a, pinned),
        lambda: clmove.fill(queue, a, 1),
        lambda: clmove.gather(queue, a, b, rows),
        lambda: clmove.Plan(queue, [(a, b), clmove.Fill(b, 2)]).explain(),
        lambda: (plan.rebind([(a, b)]), plan.run(), plan.launches),
        lambda: (halo.update(), halo.begin(0, 1), halo.end(), halo.rim, halo.rebind(a)),
        lambda: group.update(wait_for=[earlier]),
        lambda: (stencil.run(out={"u": b}), stencil.run(params={"k": 1}), stencil.choice),
    ]
    refused = [
        lambda: clmove.copy(queue, a, short),
        lambda: clmove.copy(queue, a, 1),
        lambda: clmove.copy(queue, a, b, wait_for=[earlier, a]),
        lambda: clmove.copy(context, a, b),
        lambda: plan.rebind([(short, short)]),
        lambda: halo.update(depth=2),
        lambda: group.end(),
        lambda: stencil.run(out={"u": short}),
    ]

    def counts(rounds):
        for _ in range(rounds):
            for call in calls:
                call()
            for call in refused:
                with contextlib.suppress(TypeError, ValueError):
                    call()
                    pytest.fail("a call was not refused")
        queue.finish()
        gc.collect()
        held = (queue, earlier, a, a.events, a.shape, a.base_data, here, pinned, short)
        return [sys.getrefcount(each) for each in held], sys.getallocatedblocks()

    references, blocks = counts(20)
    # One block from any one call in each round would be more than the caches of Python take.
    later_references, later_blocks = counts(300)
    assert later_references == references
    assert later_blocks < blocks + 150


def test_a_call_releases_the_events_that_it_replaces(queue):
    a, b = numbered(queue), numbered(queue)
    first = clmove.copy(queue, a, b)
    references = sys.getrefcount(first)
    second = clmove.copy(queue, b, a)
    assert a.events == b.events == [second]
    assert sys.getrefcount(first) == references - 2


def test_an_unfinished_transfer_of_pyopencl_stays_among_the_events(queue):
    """Dropping its event would wait for it."""
    a, gate = numbered(queue), cl.UserEvent(queue.context)
    a.finish()
    values = np.full(4, 7, np.int32)
    a.add_event(cl.enqueue_copy(queue, a.data, values, is_blocking=False, wait_for=[gate]))
    b = cla.empty_like(a)
    clmove.copy(queue, b, a)
    kinds = [type(event) for event in a.events]
    gate.set_status(COMPLETE)
    assert kinds == [cl.NannyEvent, cl.Event]
    assert (b.get() == 7).all()
    done = clmove.copy(queue, b, a)
    assert a.events == [done]


def rebound_plan(queue, old, new):
    plan = clmove.Plan(queue, [clmove.Fill(old, 1)])
    plan.rebind([clmove.Fill(new, 1)])
    return plan.run


def rebound_halo(queue, old, new):
    halo = clmove.Halo(queue, old)
    halo.rebind(new)
    return halo.update


def rebound_stencil(queue, old, new):
    stencil = clmove.Stencil(queue, SHIFT, {"u": old}, params={"k": 0})
    stencil.rebind({"u": new})
    return stencil.run


def with_new_table(queue, old, new):
    stencil = clmove.Stencil(queue, "u_next = w[0];", {"u": numbered(queue)}, params={"w": old})
    stencil.set_params({"w": new})
    return stencil.run


@pytest.mark.parametrize("make", [rebound_plan, rebound_halo, rebound_stencil, with_new_table])
def test_a_run_follows_the_present_events_of_its_present_arrays(unordered_queue, make):
    queue = unordered_queue
    old, new = numbered(queue), numbered(queue)
    run, gate = make(queue, old, new), cl.UserEvent(queue.context)
    run().wait()
    new.events = [gate]
    done = run()
    gate.set_status(COMPLETE)
    done.wait()
    assert new.events == [done]
    assert done not in old.events


def test_a_run_orders_its_out_and_names_a_bad_one(unordered_queue):
    queue = unordered_queue
    u, v, w = (numbered(queue, start) for start in (0, 10, 20))
    stencil = clmove.Stencil(queue, "u_next = v(0); v_next = u(0) + 1;", {"u": u, "v": v})
    gate = cl.UserEvent(queue.context)
    clmove.fill(queue, w, -1, wait_for=[gate])
    done = stencil.run(out={"v": w})
    gate.set_status(COMPLETE)
    assert w.events == [done]
    assert [a.get()[0] for a in (u, v, w)] == [10, 10, 1]
    empty = cla.Array(queue, 4, "V0", data=w.data)
    with pytest.raises(TypeError, match=r'out\["v"\] has the dtype'):
        stencil.run(out={"v": empty})
    with pytest.raises(ValueError, match="'w', which is not a field"):
        stencil.run(out={"v": w, "w": w})


def test_a_repeated_copy_sees_what_has_changed(queue):
    src, here = numbered(queue, 10), np.zeros(2, np.int32)
    dst = cla.zeros(queue, 2, np.int32)
    for part in [np.s_[:2], np.s_[2:], np.s_[::2], np.s_[:2], np.s_[3:1:-1], np.s_[1:2]]:
        clmove.copy(queue, dst, src[part])
        clmove.copy(queue, here, dst)
        assert (here == np.arange(10, 14)[part]).all()
    here.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        clmove.copy(queue, here, dst)


def test_threads_that_share_a_source_keep_their_order(context):
    src = numbered(cl.CommandQueue(context), 1)

    def add_up(_):
        queue = cl.CommandQueue(context)
        total, part = cla.zeros(queue, 4, np.int32), cla.zeros(queue, 4, np.int32)
        for _ in range(200):
            clmove.copy(queue, part, src)
            clmove.copy(queue, total, part, op="add")
        return total.get().tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_up, range(4))) == [[200, 400, 600, 800]] * 4
    assert 1 <= len(src.events) <= 4

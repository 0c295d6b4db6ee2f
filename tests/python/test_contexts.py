"""What is kept for a context lasts as long as Python holds that, and no longer."""

import gc
import multiprocessing
import os
import weakref

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import clmove
from clmove._contexts import context_of

# Large enough to start the host's threads.
VALUES = np.arange(1 << 18, dtype=np.float32)


def thread_count():
    return len(os.listdir("/proc/self/task"))


def use(context):
    """Returns a weak reference to what is kept for it."""
    queue = cl.CommandQueue(context)
    clmove.configure(queue, threads=3)
    assert (clmove.get(queue, VALUES[::-1]) == VALUES[::-1]).all()
    assert clmove.get(queue, clmove.to_device(queue, VALUES[:4]))[3] == 3
    return weakref.ref(context_of(queue))


def test_dropped_contexts_keep_nothing(context):
    use(cl.Context(context.devices))
    before = thread_count()
    kept = [use(cl.Context(context.devices)) for _ in range(30)]
    assert not any(reference() for reference in kept)
    assert thread_count() < before + 10


def test_a_context_in_a_cycle_goes_with_it(context):
    cycle = [cl.Context(context.devices)]
    cycle.append(cycle)
    kept = use(cycle[0])
    del cycle
    gc.collect()
    assert kept() is None


HOLDERS = {
    "context": (lambda own: own, cl.CommandQueue),
    "queue": (cl.CommandQueue, lambda queue: queue),
    "array": (lambda own: cla.Array(own, 3, "f4"), lambda array: cl.CommandQueue(array.context)),
}


@pytest.mark.parametrize("kind", HOLDERS)
def test_any_object_of_a_context_keeps_its_kernels_and_settings(context, kind):
    hold, queue_of = HOLDERS[kind]
    own = cl.Context(context.devices)
    kept = use(own)
    holder = hold(own)
    del own
    for _ in range(12):
        use(cl.Context(context.devices))
    gc.collect()
    assert context_of(queue_of(holder)) is kept()
    assert clmove.configure(queue_of(holder)).threads == 3
    del holder
    assert kept() is None


def test_many_contexts_without_queues_keep_their_settings_and_few_threads(context):
    contexts = [cl.Context(context.devices) for _ in range(14)]
    kept = [use(own) for own in contexts]
    assert [reference() is not None for reference in kept] == [False] * 5 + [True] * 9
    assert all(clmove.configure(cl.CommandQueue(own)).threads == 3 for own in contexts)


def test_a_new_context_never_finds_the_settings_of_an_old_one(context):
    for _ in range(30):
        own = cl.Context(context.devices)
        assert clmove.configure(cl.CommandQueue(own)).staging_bytes == 64 << 20
        clmove.configure(cl.CommandQueue(own), staging_bytes=1000)
        del own


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_an_error_and_does_not_hang(queue):
    there = clmove.to_device(queue, VALUES[:4])
    plan = clmove.Plan(queue, [(np.empty(4, "f4"), there)])

    def call():
        for refused in (lambda: clmove.get(queue, there), plan.run):
            with pytest.raises(clmove.Error, match="forked"):
                refused()

    child = multiprocessing.get_context("fork").Process(target=call, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0

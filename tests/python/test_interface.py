"""The public names and signatures, and what all objects with a handle share."""

import copy
import dataclasses
import inspect
import pickle
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere

import clmove


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(bare))


def describe(path, thing):
    """A line for `thing`, and for each public name in it."""
    yield path + signature(thing) if callable(thing) else path
    if inspect.ismodule(thing) or (inspect.isclass(thing) and thing is not clmove.Error):
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        for name in sorted(set(dir(thing)) - {field.name for field in fields}):
            if not name.startswith("_"):
                yield from describe(f"{path}.{name}", getattr(thing, name))


def test_the_names_and_signatures_are_those_listed():
    listed = Path(__file__).with_name("interface.txt").read_text().splitlines()
    assert list(describe("clmove", clmove)) == listed
    for module in (clmove, clmove.mpi):
        assert sorted(module.__all__) == [name for name in dir(module) if name[0] != "_"]


def test_an_error_has_its_public_name():
    data = pickle.dumps(clmove.Error("no memory", -4))
    assert b"_errors" not in data
    assert (str(pickle.loads(data)), pickle.loads(data).status) == ("no memory", -4)


# Each makes an object, and names the call that turns [[0, 1, 2, 0]] into what follows.
KINDS = {
    "plan": (lambda q, a: clmove.Plan(q, [(a[:, ::3], a[:, 2:0:-1])]), "run", [2, 1, 2, 1]),
    "halo": (lambda q, a: clmove.Halo(q, a, [0, 1]), "update", [2, 1, 2, 1]),
    "group": (lambda q, a: clmove.HaloGroup([q], [a], [0, 1]), "update", [2, 1, 2, 1]),
    "stencil": (
        lambda q, a: clmove.Stencil(q, "u_next = u(0,1);", {"u": a}),
        "run",
        [1, 2, 0, 0],
    ),
}


def cells(queue):
    return cla.to_device(queue, np.array([[0, 1, 2, 0]], np.int32))


@pytest.mark.parametrize("kind", KINDS)
def test_a_with_block_releases_all(context, kind):
    make, call, expected = KINDS[kind]
    own = cl.Context(context.devices)
    queue = cl.CommandQueue(own)
    array = cells(queue)
    with make(queue, array) as made:
        assert all(name.startswith("_") for name in vars(made))
        with pytest.raises(TypeError, match=f"a {kind} cannot be copied"):
            copy.copy(made)
        getattr(made, call)()
    made.release()
    with pytest.raises(ValueError, match=f"the {kind} is released"):
        getattr(made, call)()
    assert array.get().tolist() == [expected]
    clmove.release(own)
    held = own.reference_count
    del made
    assert own.reference_count == held


@pytest.mark.parametrize("kind", ["plan", "halo", "stencil"])
def test_a_call_takes_another_queue(queue, kind):
    make, name, expected = KINDS[kind]
    array, other = cells(queue), cl.CommandQueue(queue.context)
    call = getattr(make(queue, array), name)
    with pytest.raises(TypeError, match="queue must be a"):
        call(queue=queue.context)
    with pytest.raises(ValueError, match="another"):
        call(queue=queue_elsewhere(queue.context.devices))
    assert call(queue=other).command_queue == other
    other.flush()
    assert array.get().tolist() == [expected]


def test_every_call_of_a_halo_takes_another_queue(queue):
    other = cl.CommandQueue(queue.context)
    alone = clmove.Halo(queue, cells(queue), [0, 1])
    carried = clmove.Halo(queue, cells(queue), [0, 1], "edge", neighbours={(0, 1): 1})
    for call in (alone.begin, alone.end, alone.accumulate, carried.pack, carried.unpack):
        assert call(queue=other).command_queue == other
    other.finish()

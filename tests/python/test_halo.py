"""Halos in one process."""

import itertools
import pickle

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest
from elsewhere import queue_elsewhere
from padded import run_trial

import clmove
from clmove import Field, Halo, HaloGroup


@pytest.fixture(scope="module")
def other_queue(context):
    return queue_elsewhere(context.devices)


def line(queue, *cells):
    return cla.to_device(queue, np.array(cells, np.int32))


def test_one_block_is_the_padded_grid(queue):
    for seed in range(60):
        run_trial(
            seed, [queue], 1, [0], lambda f, _, __, corners: Halo(queue, f[0], corners=corners)
        )


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_a_group_is_the_padded_grid(queue, other_queue, ranks):
    for seed in range(12):
        queues = [queue, other_queue][: 1 + seed % 2]

        def group(fields, dims, _, corners, queues=queues):
            each = [queues[rank % len(queues)] for rank in range(ranks)]
            return HaloGroup(each, fields, dims=dims, corners=corners)

        run_trial(100 * ranks + seed, queues, ranks, range(ranks), group)


@pytest.mark.parametrize("rule", ["constant", "edge", "symmetric", "reflect", "wrap"])
@pytest.mark.parametrize("on_host", [False, True])
def test_the_rules_are_those_of_numpy(queue, rule, on_host):
    data = np.arange(60, dtype=np.float32).reshape(4, 5, 3)
    widths = [(2, 1), (0, 3), (0, 0)]
    host = np.pad(data, widths, constant_values=-1)
    array = host if on_host else cla.to_device(queue, host)
    halo = Halo(queue, array, widths[:2], rule, ndim=2)
    halo.update()
    np.testing.assert_array_equal(clmove.get(queue, array), np.pad(data, widths, rule))
    np.testing.assert_array_equal(clmove.get(queue, array[halo.owned]), data)


def test_components_have_their_own_signs_in_one_launch(queue):
    velocity = cla.to_device(queue, np.ones((4, 4, 2), np.float32))
    fields = [Field(velocity[..., 0], sign=[-1, 1]), Field(velocity[..., 1], sign=[1, -1])]
    halo = Halo(queue, fields, boundary="symmetric")
    halo.update()
    expected = np.ones((4, 4, 2))
    expected[[0, -1], :, 0] = expected[:, [0, -1], 1] = -1
    np.testing.assert_array_equal(velocity.get(), expected)
    assert halo.launches == 1
    assert halo.explain().startswith("2 fields, 0 messages\nfill: ")


def test_structs_take_a_constant(queue):
    dtype = np.dtype([("id", ">i2"), ("x", "f8")])
    value = np.array((7, 0.5), dtype)[()]
    array = clmove.to_device(queue, np.zeros(3, dtype))
    Halo(queue, array, boundary="constant", value=[(value, 2)]).update()
    assert clmove.get(queue, array).tolist() == [(7, 0.5), (0, 0), (2, 2)]


def test_fields_are_chosen_by_number_field_or_array_and_rebound(queue):
    a, b, c, d = (line(queue, 0, 1, 2, 0) for _ in range(4))
    second = Field(b)
    halo = Halo(queue, [a, second, c])
    done = []
    for choice, array in [([], None), (0, a), ([second], b), (c[:], c)]:
        halo.update(choice)
        done.append(array)
        for each in (a, b, c):
            assert each.get()[0] == (2 if any(each is x for x in done) else 0)
    halo.rebind([None, second, d])
    assert halo.update([-1]) in d.events
    assert d.get().tolist() == [2, 1, 2, 1]


def test_a_released_halo_says_so(queue):
    with Halo(queue, line(queue, 0, 1, 0)) as halo:
        halo.update()
    halo.release()
    with pytest.raises(ValueError, match="is released"):
        halo.update()


def test_the_boxes_are_slices_of_the_array(queue):
    array = np.zeros((9, 7), np.int32)
    halo = Halo(queue, array, [(2, 1), 1])
    assert halo.interior == np.s_[4:7, 2:5]
    for box in [halo.interior, *halo.rim]:
        array[box] += 1
    np.testing.assert_array_equal(array, np.pad(np.ones((6, 5)), [(2, 1), (1, 1)]))
    assert Halo(queue, [array], [0, 3]).rim == [[np.s_[0:9, 3:4]]]


def test_shared_points_get_the_same_bits_on_every_holder_and_run(queue):
    rng = np.random.default_rng(0)
    start = [(rng.normal(size=(5, 5, 5)) * 1e3).astype(np.float32) for _ in range(8)]
    runs = []
    for _ in range(2):
        arrays = [cla.to_device(queue, block) for block in start]
        HaloGroup([queue] * 8, arrays, dims=(2, 2, 2), shared=True).accumulate()
        runs.append(np.array([a.get()[1:-1, 1:-1, 1:-1] for a in arrays]).reshape(2, 2, 2, 3, 3, 3))
    np.testing.assert_array_equal(*runs)
    for axis in range(3):
        np.testing.assert_array_equal(
            runs[0].take(0, 3 + axis), np.flip(runs[0].take(-1, 3 + axis), axis)
        )


def test_the_caller_can_carry_the_messages(queue):
    arrays = [line(queue, 10, 1, 2, 3, 20), line(queue, 30, 4, 5, 6, 40)]
    halos = [
        Halo(queue, array, shared=True, neighbours={(-1,): 1 - rank, (1,): 1 - rank})
        for rank, array in enumerate(arrays)
    ]

    def run(stage):
        for halo in halos:
            halo.pack(stage=stage)
        for ours, theirs in itertools.permutations(h.messages(stage=stage) for h in halos):
            for sent, received in zip(ours, theirs, strict=True):
                clmove.copy(queue, received.receive, sent.send.get())
        for halo in halos:
            halo.unpack(stage=stage)
        return [array.get().tolist() for array in arrays]

    totals = [run(stage) for stage in clmove.ACCUMULATE_STAGES][-1]
    assert totals == [[10, 7, 72, 7, 20], [30, 7, 35, 7, 40]]
    assert run(0) == [[35, 7, 72, 7, 35], [72, 7, 35, 7, 72]]


def test_a_group_takes_named_neighbours_and_rebinds_all_or_none(queue):
    a, b, c = line(queue, 0, 1, 0), line(queue, 0, 2, 0), line(queue, 0, 3, 0)
    group = HaloGroup([queue] * 2, [a, b], boundary="keep", neighbours=[{(-1,): 1}, {(1,): 0}])
    with pytest.raises(ValueError, match="rebind field 0"):
        group.rebind([c, line(queue, 1, 2)])
    group.prepare(accumulate=True)
    assert len(group.update()) == 2
    group.rebind([c, b])
    group.update()
    assert [x.get().tolist() for x in (a, b, c)] == [[2, 1, 0], [0, 2, 3], [2, 3, 0]]


def test_the_blocks_of_a_group_keep_apart(queue):
    cells = line(queue, 0, 1, 0, 0, 2, 0)
    with pytest.raises(ValueError, match="rank 0: field 0 overlaps a field of rank 1"):
        HaloGroup([queue] * 2, [cells[:4], cells[3:]])
    with pytest.raises(ValueError, match="ranks 0 and 1 share a buffer"):
        HaloGroup([queue, cl.CommandQueue(queue.context)], [cells[:3], cells[3:]]).update()
    assert cells.get().tolist() == [0, 1, 0, 0, 2, 0]
    HaloGroup([queue] * 2, [cells[:3], cells[3:]]).update()
    assert cells.get().tolist() == [2, 1, 2, 1, 2, 1]


def test_ghosts_get_what_the_cells_held_at_the_begin(queue, other_queue):
    for second in (queue, other_queue):
        a, b = line(queue, 0, 0, 1, 2, 0, 0), line(second, 0, 0, 3, 4, 0, 0)
        group = HaloGroup([queue, second], [a, b], 2, "reflect")
        group.begin()
        clmove.fill(queue, a[2:4], 8)
        clmove.fill(second, b[2:4], 9)
        group.end()
        assert (a.get().tolist(), b.get().tolist()) == ([3, 2, 8, 8, 3, 4], [1, 2, 9, 9, 3, 2])


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"width": (1, 2, 3)}, ValueError, "field 0: width needs one entry for each of the 2"),
        ({"width": [1, (1, 2, 3)]}, ValueError, r"\(low, high\) pair"),
        ({"width": 1.5}, TypeError, "width must be an integer"),
        ({"width": 2**64 + 1}, ValueError, "fit 64 bits"),
        ({"width": -1}, ValueError, "has the width -1"),
        ({"width": 3}, ValueError, "no owned cell"),
        ({"boundary": "mirror"}, ValueError, "boundary must be one of constant, edge"),
        ({"boundary": [("wrap", "edge"), "edge"]}, ValueError, "both or neither"),
        ({"boundary": "constant", "value": 300}, ValueError, "does not fit"),
        ({"sign": 0}, ValueError, "a sign is 1 or -1"),
        ({"shared": [(True, False), False]}, ValueError, "on both sides"),
        ({"ndim": 0}, ValueError, "set ndim"),
        ({"ndim": 3}, ValueError, "3 of its 2 axes"),
        ({"comm": "world"}, TypeError, "communicator of mpi4py"),
        ({"neighbours": [1, 2]}, TypeError, "must map directions"),
        ({"neighbours": {(1,): 1}, "boundary": "edge"}, ValueError, "has 2 grid axes"),
    ],
)
def test_bad_settings_are_explained(queue, settings, error, words):
    with pytest.raises(error, match=words):
        Halo(queue, cla.zeros(queue, (6, 6), np.int8), **settings)


def test_bad_calls_are_explained(queue):
    a = line(queue, 0, 1, 0)
    halo = Halo(queue, a)
    for call, error, words in [
        (lambda: Halo(queue, []), ValueError, "no field"),
        (lambda: Halo(queue, [a, 3]), TypeError, "field 1: the array must be an array"),
        (lambda: halo.update(1), IndexError, "field 1 is selected"),
        (lambda: halo.update([a[1:]]), ValueError, "own Fields or arrays"),
        (lambda: halo.update([False]), ValueError, "or their numbers"),
        (lambda: Halo(queue, [a, a[::-1]]), ValueError, "field 1: it overlaps field 0"),
        (lambda: halo.rebind(Field(a, width=0)), ValueError, "its width would change"),
        (lambda: halo.update(depth=2), ValueError, "largest width is 1"),
        (lambda: halo.update(depth=-1), ValueError, "negative"),
        (halo.end, ValueError, "no update has begun"),
        (lambda: halo.rebind([a, a]), ValueError, "1 fields, not 2"),
        (lambda: halo.rebind(a.view(np.float32)), ValueError, "dtype would change"),
        (lambda: Halo(queue, np.zeros(3, "V3")).accumulate(), TypeError, "no number type"),
        (lambda: pickle.dumps(halo), TypeError, "pickled"),
        (lambda: HaloGroup([queue], [a, a]), ValueError, "1 queues, and fields has 2"),
        (lambda: HaloGroup([queue], [a], dims=[2]), ValueError, "do not multiply"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert a.get().tolist() == [0, 1, 0]

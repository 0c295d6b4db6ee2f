"""`check_layout`."""

import numpy as np
import pytest
from pyopencl import cltypes

import clmove

SOURCE = """
typedef struct { float3 position; uint id; } body;
typedef struct { char flag; int count; } entry;
typedef struct { short kind; entry first, table[2][3]; float2 uv; } nested;
"""
ENTRY = np.dtype([("flag", "i1"), ("count", "i4")], align=True)


def nested(first=ENTRY, table=ENTRY, shape=(2, 3)):
    formats = ["i2", first, (table, shape), cltypes.float2]
    names = ["kind", "first", "table", "uv"]
    return {"names": names, "formats": formats, "offsets": [0, 4, 12, 64], "itemsize": 72}


def test_equal_layouts_pass(queue):
    assert clmove.check_layout(queue, SOURCE, "nested", nested()) is None
    body = {"names": ["position", "id"], "formats": [cltypes.float3, "u4"], "itemsize": 32}
    assert clmove.check_layout(queue, SOURCE, "body", body) is None
    assert clmove.check_layout(queue, "", "T", np.int16, options=["-D", "T=short"]) is None


def test_the_headers_of_pyopencl_are_found(queue):
    source = "#include <pyopencl-complex.h>"
    assert clmove.check_layout(queue, source, "cfloat_t", np.complex64) is None


@pytest.mark.parametrize(
    ("name", "dtype", "words"),
    [
        ("body", [("position", "f4", 3), ("id", "u4")], "16 bytes on the host and 32 .* member id"),
        ("entry", [("count", "i4"), ("flag", "i1")], "count is at byte 0 on the host and 4"),
        ("nested", nested(first=[("flag", "i1"), ("count", "i4")]), r"first\.count is at byte 5"),
        ("nested", nested(table=[("flag", "i4"), ("count", "i4")]), r"table\[0\]\[0\]\.flag has 4"),
        ("nested", nested(shape=(2, 2)), "table has 32 bytes on the host and 48"),
        ("float", np.float64, "8 bytes on the host and 4"),
        ("entry", np.dtype([("flag", "i1"), ("count", ">i4")], align=True), "count .* byte order"),
        ("entry", [("two words", "i4")], "not the name of a member"),
        ("entry", [("flag\0", "i4")], "null character"),
        ("entry;", ENTRY, "not the name of a type"),
    ],
)
def test_a_difference_is_named(queue, name, dtype, words):
    with pytest.raises(ValueError, match=words):
        clmove.check_layout(queue, SOURCE, name, dtype)


def test_a_failed_build_has_its_log(queue):
    with pytest.raises(clmove.Error, match="no member named 'extra'"):
        clmove.check_layout(queue, SOURCE, "entry", [("extra", "i8")])


def test_arguments_of_the_wrong_type_are_refused(queue):
    for arguments in [
        (None, SOURCE, "entry", ENTRY),
        (queue, b"", "entry", ENTRY),
        (queue, SOURCE, None, ENTRY),
        (queue, SOURCE, "entry", "nonesuch"),
        (queue, SOURCE, "entry", object),
    ]:
        with pytest.raises(TypeError):
            clmove.check_layout(*arguments)

"""The kernel header as text: what it refuses, what it leaves alone, and the guide's examples."""

import re
from pathlib import Path

import pyopencl as cl
import pytest

import clmove

ROOT = Path(__file__).parents[3]
HEADER = clmove.kernel_header()

# NVIDIA's log is never empty.
pytestmark = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")

KERNEL = """
typedef struct { float x[7]; } big;
__kernel void k(__global float *out, __global const float *in, __constant float *table,
                __global int *ints, __global big *bigs, int some) {
  __local float block[8], rows[4][8];
  __local CLMV_SCRATCH(big, 8) scratch;
  __local CLMV_TILE_2D(float, 8, 8, 1, 2) tile;
  __local big shared;
  CLMV_BOUNDARY(float) walls = {0};
  big mine;
  const clmv_window window = clmv_window_2d(&tile, some, some);
  const clmv_cell cell = clmv_window_cell(window, 0, 0, 0);
  %s;
}
"""

MISUSES = [
    ("clmv_group_copy(out, in, 8)", "goes from __global or __constant to __local"),
    ("clmv_group_copy(block, mine.x, 7)", "for other pairs use clmv_memcpy"),
    ("clmv_group_copy(in, block, 8)", "the destination, which comes first, is const"),
    ("clmv_memcpy(table, in, 4)", "the destination, which comes first, is const"),
    ("clmv_group_copy(block, ints, 8)", "different element types"),
    ("clmv_group_copy(block, in, 9)", "past the end of a variable"),
    ("clmv_group_copy(out, block + 1, 8)", "past the end of a variable"),
    ("clmv_group_copy_2d(rows[0], 32, in, 64, 8, 5)", "past the end of a variable"),
    ("clmv_group_copy_2d(out, 32, rows[0], 64, 8, 3)", "past the end of a variable"),
    ("clmv_group_copy_strided(block, 8, in, 4, 5)", "past the end of a variable"),
    ("clmv_group_copy_2d(rows[0], 1, in, 64, some, 4)", "they are bytes, not elements"),
    ("clmv_group_fill(rows, 0, 4)", "this points to an array"),
    ("clmv_item_load(&mine.x, &bigs->x)", "this points to an array"),
    ("clmv_group_fill(block, 0, sizeof block)", "past the end of a variable"),
    ("clmv_memcpy(&mine, in, 32)", "past the end of a variable"),
    ("clmv_group_copy_strided(block, 1, in, 8, some)", "they are bytes, not elements"),
    ("clmv_group_copy_strided(block, 4, in, 2, some)", "they are bytes, not elements"),
    ("clmv_group_copy_2d(rows[0], 8, in, some, 8, 4)", "they are bytes, not elements"),
    ("clmv_group_fill(mine.x, 0, 7)", "a fill is for __local or __global"),
    ("clmv_group_load(&shared, bigs, 0, some, &scratch)", "the record must be in __private"),
    ("clmv_group_load(&mine, &shared, 0, some, &scratch)", "loaded from __global or __constant"),
    ("clmv_group_store(&shared, &mine, 0, some, &scratch)", "stored to __global"),
    ("clmv_group_load(&mine, in, 0, some, &scratch)", "different element types"),
    ("CLMV_SCRATCH(big, 8) own; clmv_group_load(&mine, bigs, 0, 1, &own)", "must be in __local"),
    ("__local CLMV_SCRATCH(big, 0) none", "at least one work-item"),
    ("__local CLMV_TILE_1D(float, 0, 1) none", "at least one cell"),
    ("__local CLMV_TILE_1D(float, 8, -1) none", "a radius cannot be negative"),
    ("CLMV_TILE_1D(float, 8, 1) own; clmv_window_1d(&own, 8)", "a tile must be in __local"),
    ("clmv_window_1d(&tile, some)", "more axes than the window"),
    ("clmv_tile_load(&tile, ints, window, CLMV_RULE_EDGE)", "different element types"),
    ("clmv_tile_load(&tile, block, window, CLMV_RULE_EDGE)", "loaded from __global or"),
    ("clmv_tile_load(&tile, in, window, 5)", "not a CLMV_RULE_*"),
    ("CLMV_BOUNDARY(int) b = {0}; clmv_tile_load_with(&tile, in, window, &b)", "different element"),
    ("clmv_tile_store(block, &tile, window)", "stored to __global"),
    ("clmv_tile_at_2d(&tile, cell, 2, 0)", "beyond the radius"),
    ("clmv_tile_at_2d(&tile, cell, some, -3)", "beyond the radius"),
    ("clmv_tile_at_1d(&tile, cell, 0)", "one offset for each axis"),
    ("clmv_boundary_set_rule(&walls, CLMV_X_LOW, CLMV_RULE_WRAP)", "both sides of an axis"),
    ("clmv_boundary_set_rule(&walls, CLMV_RULE_EDGE, CLMV_X_HIGH)", "sides are CLMV_X_LOW"),
    ("clmv_tile_load(&tile, in, window, &walls)", "goes to clmv_tile_load_with"),
    ("clmv_group_load(mine.x, in, 0, some, &scratch)", "records of another size"),
    ("clmv_boundary_set_constant(&walls, 0, 1)", "sides are CLMV_X_LOW and its kin"),
    ("clmv_boundary_set_sign(&walls, CLMV_X_LOW, 2)", "a sign is 1 or -1"),
]

USES = """
  clmv_group_copy(rows[0], in, 32);
  clmv_group_copy(rows, (__global const float (*)[8])in, 4);
  clmv_group_copy_strided(block + 7, -4, table, 0, 8);
  clmv_group_copy_2d(rows[0], 0, in, 0, 8, 1);
  clmv_group_fill(block, 0, -1);
  clmv_group_copy_strided(block, 8, in, 4, 4);
  volatile __local int bins[8];
  clmv_group_fill(bins, 0, 8);
  clmv_group_copy(ints, bins, 8);
  clmv_group_load(&mine, bigs, 0, some, &scratch);
  clmv_boundary_set_rule(&walls, CLMV_X_SIDES | CLMV_Z_SIDES, CLMV_RULE_WRAP);
  clmv_boundary_set_sign(&walls, CLMV_Y_LOW, -1.0f);
  clmv_tile_load_with(&tile, table, window, &walls);
  const clmv_rule chosen = some;
  clmv_tile_load(&tile, in, window, chosen);
  clmv_tile_load(&tile, in, window, (uchar)some);
  *out = clmv_tile_at_2d(&tile, cell, -1, 2) + clmv_tile_at_2d(&tile, cell, 1u, some)
"""


def build(context, source, *options):
    return cl.Program(context, source).build(list(options), cache_dir=False)


def test_the_text_is_the_file():
    assert (ROOT / "include/clmove/kernel.h").read_text() == HEADER


@pytest.mark.parametrize(("statement", "words"), MISUSES)
def test_misuse_does_not_compile(context, statement, words):
    with pytest.raises(cl.Error, match=f"clmove: .*{re.escape(words)}"):
        build(context, HEADER + KERNEL % statement)


def test_a_struct_has_no_sign(context):
    statement = "CLMV_BOUNDARY(big) b = {0}; clmv_boundary_set_sign(&b, CLMV_X_LOW, -1)"
    with pytest.raises(cl.Error, match="scalar or vector"):
        build(context, HEADER + KERNEL % statement)


def test_it_can_be_included_and_pasted_again(context):
    source = "#include <clmove/kernel.h>\n" + HEADER + KERNEL % USES
    assert build(context, source, "-Werror", "-I", str(ROOT / "include")).num_kernels == 1


def test_the_users_macros_do_not_disturb_it(context):
    before = "N T TILE LOCAL GLOBAL n nx ny nz width height depth size count radius pitch stride"
    after = "dst src element bytes rule aligned unroll origin shape space word y z"
    source = HEADER + "".join(f"#define {name} +\n" for name in after.split()) + KERNEL % USES
    assert build(context, source, *(f"-D{name}=+" for name in before.split())).num_kernels == 1


def test_it_defines_only_its_own_names(context):
    code = re.sub(r'/\*.*?\*/|"[^"]*"', "", HEADER, flags=re.DOTALL)
    assert not re.search(r"#\s*(pragma|undef|include)", code)
    macros = re.findall(r"#\s*define (\w+)", code)
    assert len(macros) > 50
    assert [name for name in macros if not name.lower().startswith("clmv_")] == []
    # Any other word of the header is either built in, or free for the user.
    words = {w for w in re.findall(r"\b[A-Za-z]\w*", code) if not w.lower().startswith("clmv_")}
    built_in = (
        r"u?(char|short|int|long)\d*|get_\w+|as_uint|CLK_\w+|abs|barrier|vec_step|size_t|bool|void"
        r"|true|false|if|else|for|while|return|const|static|inline|sizeof|typedef|struct|union|enum"
        r"|volatile|continue|step|length|all|sign|clz|as_uchar|vload|vstore"
    )
    free = sorted(word for word in words if not re.fullmatch(built_in, word))
    claims = "".join(f"struct {word} {{ char a; }}; __constant int {word} = 0;\n" for word in free)
    assert build(context, HEADER + claims + "__kernel void clmv_k(void) {}").num_kernels == 1


def test_it_has_no_variadic_macro():
    assert "..." not in re.sub(r"/\*.*?\*/", "", HEADER, flags=re.DOTALL)


def test_the_source_after_it_keeps_its_line_numbers(context):
    source = '\n_Static_assert(__LINE__ == 2, "");\n__kernel void k(void) {}'
    assert build(context, HEADER + source).num_kernels == 1

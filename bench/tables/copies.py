"""The tables of moves on a device, and of reductions."""

from .figures import (
    gain,
    limit_gigabytes,
    member,
    micro,
    one_shot_share,
    peer_micro,
    peer_share,
    share,
    times_the_limit,
)
from .grid import Column, Table, line, on_each_device, spread

LIBRARIES = ("PyTorch", "torch.compile", "CuPy")
LISTS = [
    ("3,225 of 88,881 floats", "3225 of"),
    ("11,797 of 834,917 float triples", "11797 of"),
    ("3,062 of 3,534 atoms in 6 arrays of doubles", "3062 of"),
    ("10⁷ rows of 4 bytes", ".* rows of 4 "),
    ("10⁷ rows of 64 bytes", ".* rows of 64 "),
]
CONVERSIONS = ["double to float", "float to double", "float to half", "half to float"]
REDUCTIONS = [
    "max of floats",
    "max of doubles",
    "sum of floats",
    "sum of doubles",
    "sum of floats over 24 decades",
    "sum of floats, by planes",
    "sum of floats, by columns",
    "dot of floats",
    "dot of doubles",
]

TABLES = {
    "libraries": Table(
        "Share of the limit on the H100",
        [
            Column("clmove", "H100", share),
            *(Column(name, "H100", peer_share(name)) for name in LIBRARIES),
        ],
        [
            spread("The 57 standard transposes", "transpose", r"\d"),
            spread("The 69 layouts", "layout"),
            spread("Dense conversions", "indexed", "convert.*dense"),
            spread("Transposes that convert", "indexed", "convert.*(transposed|planes)"),
            spread("Dense, to and from the host", "host", r"\w+ dense pageable, 1 GiB"),
            spread(
                "Strided, likewise", "host", r"(up|down) (sub-box|interleave|transposed).*1 GiB"
            ),
        ],
    ),
    "libraries in time": Table(
        "µs on the H100",
        [
            Column("clmove", "H100", micro()),
            *(Column(name, "H100", peer_micro(name)) for name in LIBRARIES),
        ],
        [
            line("Packing the halo ring", "halo", "pack the ring"),
            line("Gathering 3,225 floats", "indexed", "gather 3225"),
            line("Gathering from 6 arrays", "indexed", "gather 3062"),
            line("Gathering 10⁷ rows of 64 bytes", "indexed", "gather.*of 64"),
            line("Packing every second float", "rows", "pack 4-byte rows at pitch 8"),
            line("Packing every second byte", "rows", "pack 1-byte rows at pitch 2"),
            line("Packing 4-byte rows at pitch 512", "rows", "pack 4-byte rows at pitch 512"),
            line("A step of the 5-point stencil", "stencil", r"star 1, 16384\^2 float, keep"),
            line("A step of the 7-point stencil", "stencil", r"star 1, 512\^3 float, keep"),
        ],
    ),
    "transposes": Table(
        "Share of the limit",
        on_each_device(share),
        [
            spread("The 57 standard ones", "transpose", r"\d"),
            spread("The same by one-shot calls", "transpose", r"\d", one_shot_share),
            spread("60 random shapes", "transpose", "random"),
            line("(61, 83, 101, 103) by (1, 3, 0, 2)", "transpose", "odd 61"),
            line("(401, 359, 367) reversed", "transpose", "odd 401"),
            spread("All, times as fast as the plain kernel", "transpose", "", gain()),
            line("The limit, GB/s", "transpose", "", figure=limit_gigabytes(2)),
        ],
    ),
    "layouts": Table(
        "Share of the limit",
        on_each_device(share),
        [
            spread("All 69 cases", "layout"),
            *(
                line(
                    f"2-D transpose of {size}-byte elements: even, odd sides",
                    "layout",
                    rf"{size}-byte \d+[02468]x",
                    rf"{size}-byte \d+[13579]x",
                )
                for size in (1, 2, 4, 8, 16)
            ),
            spread("AoS to SoA and back, 2 to 16 floats", "layout", "AoS|SoA"),
            line("RGB bytes to planes, and back", "layout", "RGB", "planes"),
            line("A struct of 7 mixed fields to arrays, and back", "layout", "mixed", "arrays"),
            line("Reversal", "layout", "reversal"),
            line("Source offset by one element", "layout", "source"),
            line("Interior of a padded cube", "layout", "interior"),
            spread("Rank 8", "layout", "rank 8"),
            spread("Rank 12", "layout", "rank 12"),
            spread("All, times as fast as the best baseline", "layout", "", gain()),
        ],
    ),
    "rows": Table(
        "Times as fast as `CopyBufferRect`",
        on_each_device(gain()),
        [
            spread("All 62 cases", "rows"),
            *(
                line(f"{label}: pack, unpack", "rows", f"pack {case}", f"unpack {case}")
                for label, case in [
                    ("4-byte rows at pitch 8", "4-byte rows at pitch 8"),
                    ("4-byte rows at pitch 512", "4-byte rows at pitch 512"),
                    ("The strided faces of the cube", ".* axis 2"),
                ]
            ),
        ],
    ),
    "lists": Table(
        "Gather, scatter",
        [Column("H100, µs", "H100", micro()), *on_each_device(gain(), "times the plain kernels")],
        [line(label, "indexed", f"gather {case}", f"scatter {case}") for label, case in LISTS],
    ),
    "lists without repeats": Table(
        "No repeats: times as long as with `unique`",
        on_each_device(times_the_limit),
        [
            line("Copying 10⁷ shuffled rows of 4 bytes", "indexed", "copy 10000000 shuffled.* 1$"),
            line("Adding them", "indexed", "add 10000000 shuffled"),
            line("Copying 10⁷ shuffled rows of 64 bytes", "indexed", "copy .* shuffled.* 16$"),
            line("Copying 10⁷ ascending rows of 4 bytes", "indexed", "copy .* ascending"),
            line("Copying 100,000 shuffled rows of 4 bytes", "indexed", "copy 100000 shuffled"),
            line("Copying 3,000 of them", "indexed", "copy 3000 "),
        ],
    ),
    "lists with repeats": Table(
        "With repeats: ms",
        on_each_device(member("seconds", 1e3)),
        [
            line("10⁷ terms into 10⁶ rows", "indexed", "add .* random in 1000000 x 1"),
            line("The same with rows of three floats", "indexed", "add .* random in 1000000 x 3"),
            line("10⁷ terms into 256 rows", "indexed", "add .* random in 256 "),
            line("10⁷ copies to random rows of as many", "indexed", "copy .* random"),
            line("100,000 terms into one row", "indexed", "add 100000 equal"),
            line("10⁷ terms into one row", "indexed", "add 10000000 equal"),
        ],
    ),
    "conversions": Table(
        "Share of the limit: dense, transposed",
        on_each_device(share),
        [
            *(
                line(name, "indexed", f"convert {name}, dense", f"convert {name}, transposed")
                for name in [*CONVERSIONS, "uint8 to float", "float to uint8", "int32 to int64"]
            ),
            line("RGB bytes to planes of floats", "indexed", "convert.*RGB"),
            line("Negating floats", "indexed", "negate"),
            line("Adding floats", "indexed", "add float.*dense", "add float.*transposed"),
            spread("Times as fast as the plain kernel", "indexed", r"\w+ \w+ to ", gain()),
        ],
    ),
    "reductions": Table(
        "Share of the limit",
        on_each_device(share),
        [
            *(line(name, "reductions", f"{name}$") for name in REDUCTIONS),
            line("The limit, GB/s", "reductions", "", figure=limit_gigabytes(1)),
        ],
    ),
}

"""The README's table, and that of the losses."""

from .figures import gain, gcells, micro, share
from .grid import Figure, Line, Pick, Table, line, mean, on_each_device, spread

SMALL = r"\d+ KiB$"


def worst(label: str, suite: str, pattern: str, cause: str, figure: Figure | None = None) -> Line:
    return Line(label, [Pick(suite, pattern, min)], figure, cause)


TABLES = {
    "headlines": Table(
        "Against what one would write by hand",
        on_each_device(gain()),
        [
            mean("13 updates from real programs, times as fast", "applications", "(?!loop)"),
            mean("10 whole time loops, likewise", "applications", "loop"),
            line("The 3-D acoustic wave, Gcell/s", "applications", "acoustic 3", figure=gcells),
            line("Lattice Boltzmann D3Q19, Gcell/s", "applications", "D3Q19", figure=gcells),
            spread("119 tensor transposes, share of a dense copy", "transpose", "", share),
            line(
                "Uploading 1 GiB of ordinary memory, share of the link",
                "host",
                "up dense pageable, 1 GiB",
                figure=share,
            ),
            line(
                "Packing every second float, times as fast as `CopyBufferRect`",
                "rows",
                "pack 4-byte rows at pitch 8",
            ),
            line(
                "Exchanging the halo of three 100³ fields between two ranks, µs",
                "halo",
                r"exchange 3 x.*every",
                figure=micro(),
            ),
            line("Structs of 124 bytes in a kernel, times as fast", "header", "structs of 124"),
        ],
    ),
    "losses": Table(
        "The worst case, times as fast as its best baseline",
        on_each_device(gain()),
        [
            worst(
                "[Random stencil programs](performance/stencils.md#random-programs)",
                "unseen",
                "",
                "Runs of a few steps must end in the caller's arrays. Small grids are not timed. "
                "Kernels do not know the strides, which costs most with many arrays.",
            ),
            worst(
                "A 3-D Yee step with a CPML",
                "applications",
                "loop: CPML",
                "On a GPU it takes a launch for each of 14 stages.",
            ),
            worst("D3Q19 against lbmpy", "peers", "D3Q19", "lbmpy streams in place."),
            worst(
                "Transfers of up to 256 KiB",
                "host",
                f"(up|down).*, {SMALL}",
                "clmove waits until the memory is free again, and the baselines only enqueue.",
            ),
            worst(
                "Downloading a face of the 512³ cube",
                "host",
                "down face.*512",
                "It takes the pipeline: two Rect calls, and threads that must wake first.",
            ),
            worst(
                "Between two contexts",
                "host",
                "across",
                "At 16 MiB, the pipeline has too few chunks to overlap its legs.",
            ),
            worst(
                "Small gathers and scatters",
                "indexed",
                r"(gather|scatter) \d{4,5} of",
                "The driver's work on the arguments: about 1 µs",
            ),
            worst(
                "Packing narrow rows against PyTorch",
                "rows",
                "pack",
                "clmove's time has the 9 µs of a launch and a wait, and PyTorch's does not.",
                lambda row: float(row["peers"]["PyTorch"] / row["seconds"]),
            ),
            worst(
                "A tile with a cell for each work-item",
                "header",
                "tile, 5-point, a cell",
                "It beats the textbook tile, but not a kernel without a tile.",
            ),
            worst(
                "`run(1)` on two ranks",
                "ranks",
                "200 x",
                "The result has to end in the caller's array.",
                lambda row: float(row["value"]),
            ),
        ],
        "Likely cause",
    ),
}

"""The tables of stencils."""

from .figures import baseline_gcells, gain, gcells, member, share
from .grid import Column, Line, Pick, Table, line, mean, on_each_device

UPDATES = [
    "acoustic 3-D",
    "acoustic 2-D",
    "D2Q9",
    "D3Q19",
    "Yee",
    "Himeno",
    "shallow water",
    "diffusion",
    "heat, odd sides",
    "heat, macro",
    "5-point in place",
    "5-point into out",
    "RGB blur into out",
]
LOOPS = [
    "Yee 2-D, bare",
    "Yee 2-D, observed",
    "Yee 3-D",
    "CPML",
    "shot, bare",
    "shot, observed",
    "Runge-Kutta",
    "blur and gradient",
    "red-black",
    "D3Q19 of components",
]
UPDATE_LINES = [line(name, "applications", f"{name},") for name in UPDATES]
LOOP_LINES = [line(name, "applications", f"loop: {name},") for name in LOOPS]
SPEEDS = [
    Column("H100, Gcell/s", "H100", gcells),
    Column("Times by hand", "H100", gain()),
    Column("CPU, Gcell/s", "CPU", gcells),
    Column("Times by hand", "CPU", gain()),
]


def _count_losses(gains: list[float]) -> float:
    return sum(each < 0.95 for each in gains)


def _by_radius(shape: str, axes: int) -> list[Line]:
    def cases(radius: int) -> list[str]:
        return [rf"{shape} {radius}, (?!512\^2)\d+\^{axes} {kind}" for kind in ("float", "double")]

    return [line(f"{axes}-D {shape}, radius {r}", "stencil", *cases(r)) for r in (1, 2, 3, 4)]


TABLES = {
    "peers": Table(
        "Gcell/s on the CPU",
        [
            Column("clmove", "CPU", gcells),
            *(Column(peer, "CPU", baseline_gcells(peer)) for peer in ("Devito", "Halide", "lbmpy")),
            Column("Times the best peer", "CPU", gain()),
        ],
        [
            line(name, "peers", name)
            for name in ("acoustic 3-D", "Yee", "D2Q9", "D3Q19", "5-point", "7-point")
        ],
    ),
    "updates": Table("One update", SPEEDS, UPDATE_LINES),
    "loops": Table("Time loop", SPEEDS, LOOP_LINES),
    "means": Table(
        "Times by hand",
        on_each_device(gain()),
        [
            mean("The 13 updates", "applications", "(?!loop)"),
            mean("The 10 time loops", "applications", "loop"),
            mean("Random programs", "unseen"),
            Line(
                "Random programs under 0.95, and all of them",
                [Pick("unseen", "", _count_losses), Pick("unseen", "", len)],
            ),
        ],
    ),
    "sweeps and builds": Table(
        "Case",
        [
            *on_each_device(share, "times sweep"),
            *on_each_device(lambda row: round(row["plan_seconds"]), "build in s"),
        ],
        UPDATE_LINES + LOOP_LINES,
    ),
    "simple stencils": Table(
        "Float, double",
        [*on_each_device(gcells, "Gcell/s"), *on_each_device(share, "times sweep")],
        [
            line(
                f"{name}, {rule}",
                "stencil",
                *(rf"star 1, (?!512\^2)\d+\^{axes} {kind}, {rule}" for kind in ("float", "double")),
            )
            for name, axes, rule in [("5-point", 2, r) for r in ("keep", "wrap", "edge")]
            + [("7-point", 3, "edge")]
        ],
    ),
    "stars and boxes": Table(
        "Times the plain kernel: float, double",
        on_each_device(gain()),
        [each for axes in (2, 3) for shape in ("star", "box") for each in _by_radius(shape, axes)],
    ),
    "other stencils": Table(
        "Times the plain kernel",
        on_each_device(gain()),
        [
            line("3-D wave, two fields", "stencil", "wave"),
            line("Gray-Scott, two fields", "stencil", "Gray"),
            line("Life, bytes", "stencil", "Life"),
            line("Heat with a source", "stencil", "heat"),
            line("5-point on 512²", "stencil", r"star 1, 512\^2"),
            mean("All 43 cases", "stencil"),
        ],
    ),
    "slabs": Table(
        "7-point, order-8 wave",
        on_each_device(),
        [
            line(label, "scale", "7-point in slabs", "order-8 wave in slabs", figure=figure)
            for label, figure in [
                ("Steps", member("steps")),
                ("Steps in a crossing", member("crossing_steps")),
                ("Gcell/s", gcells),
                ("Share of the speed of a grid that fits", share),
                ("A step, ms", member("seconds", 1e3)),
                ("The same as `explain` predicts it", member("predicted_seconds", 1e3)),
                ("Growth of the process, MiB", member("resident_bytes", 2**-20)),
            ]
        ],
    ),
    "two of each": Table(
        "Case",
        on_each_device(member("value")),
        [
            line(
                "7-point on two devices, as a share of twice one",
                "scale",
                "7-point on two",
                figure=share,
            ),
            line("200 steps on two ranks, as a share of one rank alone", "ranks", "200 steps"),
            line("200 runs of one step with ghosts, times as fast as by hand", "ranks", "200 x"),
            line(
                "Share of the exchange that is hidden, in passes of 1 step and of 4",
                "ranks",
                "exchange of a pass of 1",
                "exchange of a pass of 4",
            ),
            line("Slabs to pencils, times as fast as NumPy and `Alltoallv`", "ranks", "slabs"),
        ],
    ),
}

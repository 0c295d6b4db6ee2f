"""The tables of what crosses the link to the host, and of halos."""

from .figures import gain, limit_gigabytes, member, micro, share, times_the_limit
from .grid import Column, Figure, Line, Pick, Table, line, on_each_device

DRIVER = gain("plain call", "Rect calls")
BLOCKS = [
    ("3 × 100³, width 1", r"3 x 100\^3"),  # noqa: RUF001
    ("8 × 256³, width 3", r"8 x 256\^3"),  # noqa: RUF001
    ("15 × 960², width 2", r"15 x 960\^2"),  # noqa: RUF001
]
EXCHANGES = [
    line(f"{label.partition(',')[0]}, {axis} axis", "halo", f"exchange {case}.*{axis} axis")
    for label, case in BLOCKS
    for axis in ("first", "last", "every")
]


def both_ways(label: str, case: str, figure: Figure | None = None) -> Line:
    return line(label, "host", f"up {case}", f"down {case}", figure=figure)


def _gain_without_mailboxes(row: dict[str, object]) -> float:
    return gain()(row | {"seconds": row["by_mpi_seconds"]})


TABLES = {
    "link": Table(
        "Share of the link: up, down",
        on_each_device(share),
        [
            both_ways("Dense, pageable, 1 GiB", "dense pageable, 1 GiB"),
            both_ways("The same, 256 MiB", "dense pageable, 256 MiB"),
            both_ways("Dense, pinned, 1 GiB", "dense pinned, 1 GiB"),
            both_ways("Arrays of 1 and 4 floats, interleaved on the device", "interleave.*1 GiB"),
            both_ways("Transposed, 1 GiB", "transposed, 1 GiB"),
            both_ways("Transposed, pinned, 256 MiB", "transposed pinned, 256 MiB"),
            both_ways("The interior of a cube on the device", "sub-box of a buffer, 1 GiB"),
            both_ways("The interior of a cube on the host", "sub-box of a host array, 1 GiB"),
            both_ways("The link, GB/s", ".*1 GiB", limit_gigabytes(1)),
        ],
    ),
    "driver": Table(
        "Times as fast as the driver's best call: up, down",
        on_each_device(DRIVER),
        [
            *(
                both_ways(f"Dense, pageable, {size}", f"dense pageable, {size}")
                for size in ("1 GiB", "16 MiB", "1 MiB")
            ),
            *(
                both_ways(f"Interleaved, {size}", f"interleave.*, {size}")
                for size in ("1 GiB", "1 MiB", "4 KiB")
            ),
            both_ways("The strided face of the 512³ cube", "face of axis 2, 512"),
            Line("The worst of all cases", [Pick("host", "up", min), Pick("host", "down", min)]),
        ],
    ),
    "other memories": Table(
        "Share of the limit at 256 MiB: dense, transposed",
        on_each_device(share),
        [
            line(label, "host", f"{case} dense, 256 MiB", f"{case} transposed, 256 MiB")
            for label, case in [
                ("Within the host, against `memcpy` on all cores", "within"),
                ("Between two contexts of the device, against the link", "across"),
            ]
        ],
    ),
    "staging": Table(
        "MiB, for a copy of",
        [
            Column(f"{device}, {what}", device, member(name, 2**-20))
            for device in ("H100", "CPU")
            for what, name in [("staging", "host_staging_bytes"), ("growth", "resident_bytes")]
        ],
        [line(size, "staging", f"transposed, {size}") for size in ("64 KiB", "64 MiB", "4 GiB")],
    ),
    "ring": Table(
        "Pack, unpack",
        on_each_device(),
        [
            line(label, "halo", "pack the ring", "unpack the ring", figure=figure)
            for label, figure in [
                ("µs", micro()),
                ("Times an empty launch", times_the_limit),
                ("Times as fast as the best baseline", gain()),
            ]
        ],
    ),
    "one device": Table(
        "µs; times as fast as a baseline",
        [
            Column(f"{device}, {what}", device, figure)
            for device in ("H100", "CPU")
            for what, figure in [
                ("µs", micro()),
                ("Rect", gain("Rect for each region")),
                ("kernels", gain("kernel for each face")),
            ]
        ],
        [
            line(f"{label}: {work}", "halo", f"{work} {case}")
            for label, case in BLOCKS
            for work in ("pack", "unpack", "fill")
        ],
    ),
    "exchange times": Table(
        "µs on the H100",
        [
            Column(heading, "H100", micro(name))
            for heading, name in [
                ("Update", "seconds"),
                ("`begin` and `end`", "halves_seconds"),
                ("Without mailboxes", "by_mpi_seconds"),
                ("Pack and unpack", "pack_seconds"),
                ("Link", "link_seconds"),
                ("MPI", "mpi_seconds"),
            ]
        ],
        EXCHANGES,
    ),
    "exchange gains": Table(
        "Times as fast as the better baseline",
        [
            Column("H100", "H100", gain()),
            Column("H100 without mailboxes", "H100", _gain_without_mailboxes),
            Column("CPU", "CPU", gain()),
        ],
        EXCHANGES,
    ),
}

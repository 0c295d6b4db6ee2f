"""The tables of the kernel header."""

from .figures import baseline_share, share
from .grid import Column, Table, line

COPIES = [f"{kib} KiB" for kib in (1, 2, 4, 8, 16, 32)] + [
    "16 KiB, a float off",
    "16 KiB, a byte off",
]
TILES = ["5-point", "5-point, odd width", "5-point, a cell an item", "5x5", "9x9", "3-D 7-point"]


def beside(devices: tuple[str, ...], rivals: dict[str, tuple[str, ...]]) -> list[Column]:
    """The header's share on each device, and those of the best of some baselines."""
    figures = {"header": share} | {what: baseline_share(*names) for what, names in rivals.items()}
    return [
        Column(f"{device}, {what}" if what == "header" else what, device, figure)
        for device in devices
        for what, figure in figures.items()
    ]


def tiles_on(device: str) -> Table:
    rivals = {name: (name,) for name in ("textbook tile", "no tile", "no tile, 8 cells an item")}
    lines = [line(name, "header", f"tile, {name}$") for name in TILES]
    return Table("Share of the limit", beside((device,), dict(rivals)), lines)


TABLES = {
    "group copies": Table(
        "Share of the limit",
        beside(
            ("H100", "CPU"),
            {
                "one work-item": ("one work-item",),
                "shared loop": ("shared loop",),
                "async copy": ("async copy", "async copy of vectors"),
            },
        ),
        [line(name, "header", f"group copy of {name}$") for name in COPIES],
    ),
    "records": Table(
        "Share of the limit",
        beside(("H100", "CPU"), {"assignment": ("assignment",)}),
        [
            line(f"{size} bytes", "header", f"structs of {size} ")
            for size in (12, 16, 28, 64, 124, 125, 256)
        ],
    ),
    "tiles on a GPU": tiles_on("H100"),
    "tiles on a CPU": tiles_on("CPU"),
}

"""The tables of the host's time and memory."""

from .figures import member, micro
from .grid import Column, Figure, Line, Pick, Table, line, on_each_device

PYTHON_CALLS = [
    "plan.run",
    "plan.run of four moves",
    "plan.rebind and run",
    "halo.update",
    "halo.update of eight fields",
    "halo.begin and end",
    "group.update of two blocks",
    "stencil.run",
    "stencil.run of two passes",
    "stencil.run with a param",
    "stencil.run with out",
    "copy",
    "copy of new slices",
    "copy, dense",
    "fill",
    "gather",
    "scatter, unique",
]
PLANS = [
    "slices in order",
    "slices",
    "tiles",
    "columns",
    "nested",
    "fills",
    "buffers",
    "sub-buffers",
    "uploads from host arrays",
    "downloads to host arrays",
    "lists in a buffer",
    "host lists, to host arrays",
    "a chain of kernels",
    "a chain of pipelines",
]


def beyond(name: str, baseline: str) -> Figure:
    return lambda row: 1e6 * (row[name] - row[baseline])


def _growth(values: list[float]) -> float:
    """The rows are sorted as text, so those of 100,000 and of 1,000,000 come first."""
    return values[1] - values[0]


TABLES = {
    "calls": Table(
        "µs, for sides of 16 and 4096",
        on_each_device(),
        [
            line(label, "calls", ".* 16 x", ".* 4096 x", figure=figure)
            for label, figure in [
                ("OpenCL's enqueue", micro("limit_seconds")),
                ("Running a plan, beyond that", beyond("seconds", "limit_seconds")),
                ("A one-shot call, likewise", beyond("one_shot_seconds", "limit_seconds")),
                ("One that repeats a recent one", beyond("repeated_seconds", "limit_seconds")),
                ("Creating a plan whose kernel is built", micro("plan_seconds")),
            ]
        ],
    ),
    "python": Table(
        "µs beyond PyOpenCL's launch",
        on_each_device(beyond("seconds", "baseline_seconds")),
        [
            *(line(name, "python", f"{name}$") for name in PYTHON_CALLS),
            line("That launch itself", "python", "plan.run$", figure=micro("baseline_seconds")),
        ],
    ),
    "python transfers": Table(
        "A blocking `copy` of 1 KiB, times as long as `enqueue_copy`",
        on_each_device(lambda row: row["seconds"] / row["baseline_seconds"]),
        [
            line("Upload, download", "python", "upload.*KiB$", "download.*KiB$"),
            line("The same with a pinned array", "python", "upload.*pinned", "download.*pinned"),
        ],
    ),
    "planning": Table(
        "µs a move, for 10 and 100,000 moves",
        on_each_device(micro()),
        [line(name, "planning", f"{name}, 10 ", f"{name}, 100000 ") for name in PLANS],
    ),
    "soak": Table(
        "Growth from operation 100,000 to 1,000,000, KiB",
        [
            Column(f"{device}, {what}", device, member(f"{what}_bytes", 2**-10))
            for device in ("H100", "CPU")
            for what in ("resident", "heap")
        ],
        [Line("The process", [Pick("soak", "mixed operations, to 10+$", _growth)])],
    ),
}

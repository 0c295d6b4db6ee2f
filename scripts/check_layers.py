"""Checks the source against the diagram of folders in docs/architecture.md.

A folder may use only those below it, no C files may use each other in a cycle, and no folder may
hold more than 30 files. A use is an undefined symbol of a built object, or an #include. Outside
src/system, the C of the library, its programs and its binding is standard C11.

usage: check_layers.py ROOT BUILD
"""

import graphlib
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MAX_FILES = 30
SOURCE_SUFFIXES = {".c", ".h", ".cl", ".py", ".pyi", ".sh"}
# The trees whose folders all have to be in the diagram, and the others with source.
LAYERED_TREES = ["cli", "bench", "check", "support", "src"]
OTHER_TREES = ["include", "python", "fortran", "examples", "tests", "scripts"]

SYSTEM_FOLDER = "src/system"
STANDARD_TREES = [*LAYERED_TREES, "python", "examples"]
# Those of C11 that every system has, and those of the libraries that clmove builds on.
COMMON_HEADER = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|string|time"
    r"|std(align|arg|atomic|bool|def|int|io|lib)|clmove/\w+|mpi|Python|structmember)\.h"
)
COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", re.DOTALL
)
EXTENSION = re.compile(r"\b__(?:builtin_\w+|attribute__|asm__|typeof__|int128|declspec)\b")


class Use(NamedTuple):
    user: Path
    used: Path
    how: str


def read_layers(root: Path) -> list[Path]:
    """The folders of the diagram, from top to bottom. One that is indented lies in that above."""
    page = (root / "docs/architecture.md").read_text(encoding="utf-8")
    diagram = page.split("## Folders")[1].split("```")[1]
    layers = []
    parents: list[Path] = [root]
    for indent, name in re.findall(r"^( *)(\S+)/(?: |$)", diagram, re.MULTILINE):
        del parents[len(indent) // 2 + 1 :]
        parents.append(parents[-1] / name)
        layers.append(parents[-1])
    return layers


def files_in(root: Path, trees: list[str], suffixes: set[str]) -> list[Path]:
    found = (path for tree in trees for path in (root / tree).rglob("*"))
    return sorted(path for path in found if path.suffix in suffixes)


def object_files(build: Path) -> dict[Path, Path]:
    """The object that the build makes of each C file."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        words = shlex.split(entry["command"])
        output = words[words.index("-o") + 1]
        objects[Path(entry["file"]).resolve()] = Path(entry["directory"], output)
    return objects


def symbol_uses(sources: list[Path], objects: dict[Path, Path]) -> Iterator[Use]:
    defined_in = {}
    wanted = []
    for source in sources:
        listing = subprocess.check_output(["nm", "-g", "-P", objects[source]], text=True)
        for line in listing.splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                wanted.append((source, symbol))
            else:
                defined_in[symbol] = source
    for source, symbol in wanted:
        if symbol in defined_in:
            yield Use(source, defined_in[symbol], symbol)


def include_uses(root: Path, sources: list[Path]) -> Iterator[Use]:
    for source in sources:
        text = source.read_text(encoding="utf-8")
        for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
            places = [(folder / name).resolve() for folder in (source.parent, root / "src", root)]
            # A header that is in none of these places is generated.
            if used := next((place for place in places if place in sources), None):
                yield Use(source, used, "#include")


def upward_uses(layers: list[Path], uses: list[Use]) -> Iterator[str]:
    height = {folder: -index for index, folder in enumerate(layers)}
    for user, used, how in uses:
        is_listed = user.parent in height and used.parent in height
        if is_listed and height[used.parent] > height[user.parent]:
            yield f"{user} uses {used} ({how}), whose folder is above its own"


def cycles(uses: list[Use]) -> Iterator[str]:
    graph: dict[Path, set[Path]] = {}
    for use in uses:
        graph.setdefault(use.used, set()).add(use.user)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1]
        yield "a cycle: " + " uses ".join(str(path) for path in cycle)
        graph[cycle[1]].remove(cycle[0])


def departures_from_c11(root: Path) -> Iterator[str]:
    for source in files_in(root, STANDARD_TREES, {".c", ".h"}):
        if source.parent == root / SYSTEM_FOLDER:
            continue
        code = COMMENT_OR_LITERAL.sub(" ", source.read_text(encoding="utf-8"))
        headers = re.findall(r"^#include <(.+)>", code, re.MULTILINE)
        foreign = [f"<{name}>" for name in headers if not COMMON_HEADER.fullmatch(name)]
        for name in sorted({*foreign, *EXTENSION.findall(code)}):
            yield f"{source} uses {name}, which belongs in {SYSTEM_FOLDER}"


def find_faults(root: Path, build: Path) -> Iterator[str]:
    layers = read_layers(root)
    sources = files_in(root, LAYERED_TREES, {".c", ".h", ".cl"})
    for folder in sorted({source.parent for source in sources} - set(layers)):
        yield f"{folder} is missing from the diagram"
    for folder in layers:
        if not folder.is_dir():
            yield f"{folder} is in the diagram, but does not exist"

    c_files = [source for source in sources if source.suffix == ".c"]
    uses = [*symbol_uses(c_files, object_files(build)), *include_uses(root, sources)]
    yield from upward_uses(layers, uses)
    yield from cycles(uses)
    yield from departures_from_c11(root)

    folders = [path.parent for path in files_in(root, LAYERED_TREES + OTHER_TREES, SOURCE_SUFFIXES)]
    for folder in sorted(set(folders)):
        if folders.count(folder) > MAX_FILES:
            yield f"{folder} holds {folders.count(folder)} files, and the limit is {MAX_FILES}"


def main() -> int:
    root, build = (Path(argument).resolve() for argument in sys.argv[1:])
    faults = list(find_faults(root, build))
    for fault in faults:
        print(fault.replace(f"{root}/", ""), file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

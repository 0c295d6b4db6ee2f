"""Prints what programs compile in from the public headers, as this machine's compiler sees it.

After a change to a header:  python3 tests/install/interface.py > tests/install/interface.txt
"""

import re
import subprocess
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include"
HEADING = """\
# From interface.py, on a 64-bit machine. A change here needs an entry in CHANGELOG.md."""


def declarations(header):
    return re.sub(r"/\*.*?\*/", "", (INCLUDE / "clmove" / header).read_text(), flags=re.DOTALL)


def functions(text):
    """Those that a library must export, without the names of their parameters."""
    pattern = r"^(?!static|typedef)(?:CLMV_API\s)?(\w[\w\s*]*?\bclmv_\w+)\(([^)]*)\);"
    for start, parameters in re.findall(pattern, text, re.MULTILINE):
        types = [re.sub(r"(?<=[\s*])\w+$", "", part.strip()) for part in parameters.split(",")]
        line = f"{start}({', '.join(name.strip() for name in types)})"
        yield f'puts("function {" ".join(line.split())}");'


def constants(text):
    names = re.findall(r"^#define (CLMV_(?!VERSION|API)\w+) ", text, re.MULTILINE)
    for body in re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.DOTALL):
        names += [entry.split("=")[0].strip() for entry in body.split(",") if entry.strip()]
    for name in names:
        yield f'printf("constant {name} %lld\\n", (long long)({name}));'


def structs(text):
    for body, name in re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", text, re.DOTALL):
        yield f'printf("struct {name} of %zu bytes\\n", sizeof({name}));'
        for statement in body.split(";")[:-1]:
            bare = re.sub(r"\[.*?\]", "", statement).strip()
            base, members = re.fullmatch(r"((?:const )?\w+) (.*)", bare, re.DOTALL).groups()
            for stars, member in re.findall(r"(\**)(\w+)", members):
                yield (
                    f'printf("member {name}.{member} {base}{stars}, %zu bytes at %zu\\n", '
                    f"sizeof((({name} *)0)->{member}), offsetof({name}, {member}));"
                )


def main():
    text = declarations("clmove.h") + declarations("clmove_mpi.h")
    body = "\n".join([*constants(text), *structs(text), *functions(text)])
    source = f"#include <clmove/clmove_mpi.h>\n#include <stdio.h>\nint main(void) {{\n{body}\n}}\n"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "print"
        flags = ["-DCL_TARGET_OPENCL_VERSION=120", "-I", INCLUDE, "-o", program]
        subprocess.run(["mpicc", *flags, "-x", "c", "-"], input=source, text=True, check=True)
        print(HEADING, subprocess.check_output([program], text=True), sep="\n", end="")


main()

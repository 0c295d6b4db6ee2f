"""scripts/check_layers.py passes a clean tree, and reports each kind of fault planted in it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"
DIAGRAM = """## Folders

```text
src/high/     uses the others
  middle/     lies in high
src/low/      uses nothing
src/system/   may use extensions
```
"""
CLEAN = {
    "docs/architecture.md": DIAGRAM,
    "src/high/top.h": "int top(void);",
    "src/high/top.c": "int middle(void); int top(void) { return middle(); }",
    "src/high/middle/middle.c": '#include "low/low.h"\nint middle(void) { return low(); }',
    "src/low/low.h": "int low(void);",
    "src/low/low.c": '#include "low.h"\nint low(void) { return 0; }',
    "src/low/words.h": '#include <stdio.h>\n/* __asm__ */\n#define WORD "__attribute__"',
    "src/system/calls.h": "#include <unistd.h>\n#define LOWEST __builtin_ctz",
    **{f"tests/{number}.py": "" for number in range(30)},
}


def check(root, changes):
    """Builds the clean tree with the changes, and returns the script's status and its lines."""
    for name, text in (CLEAN | changes).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    build = root / "build"
    build.mkdir()
    commands = []
    for source in root.rglob("*.c"):
        command = f"cc -I../src -o {source.stem}.o -c ../{source.relative_to(root)}"
        subprocess.run(command.split(), cwd=build, check=True)
        commands.append({"directory": str(build), "command": command, "file": str(source)})
    (build / "compile_commands.json").write_text(json.dumps(commands))
    result = subprocess.run([sys.executable, SCRIPT, root, build], capture_output=True, text=True)
    return result.returncode, result.stderr.splitlines()


def test_a_clean_tree_passes(tmp_path):
    assert check(tmp_path, {}) == (0, [])


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        pytest.param(
            {"src/low/up.c": "int middle(void); int up(void) { return middle(); }"},
            "src/low/up.c uses src/high/middle/middle.c (middle), whose folder is above its own",
            id="upward by symbol",
        ),
        pytest.param(
            {"src/high/middle/up.h": '#include "high/top.h"'},
            "src/high/middle/up.h uses src/high/top.h (#include), whose folder is above its own",
            id="upward by include",
        ),
        pytest.param(
            {"src/new/new.h": ""},
            "src/new is missing from the diagram",
            id="a folder that is not in the diagram",
        ),
        pytest.param(
            {"docs/architecture.md": DIAGRAM.replace("src/low/", "src/gone/\nsrc/low/")},
            "src/gone is in the diagram, but does not exist",
            id="a folder that is only in the diagram",
        ),
        pytest.param(
            {"src/low/calls.h": "#include <unistd.h>"},
            "src/low/calls.h uses <unistd.h>, which belongs in src/system",
            id="a header of one system",
        ),
        pytest.param(
            {"python/bits.h": "#define LOWEST __builtin_ctz"},
            "python/bits.h uses __builtin_ctz, which belongs in src/system",
            id="an extension of one compiler",
        ),
        pytest.param(
            {"tests/30.py": ""},
            "tests holds 31 files, and the limit is 30",
            id="a 31st file",
        ),
    ],
)
def test_a_planted_fault_is_reported(tmp_path, changes, fault):
    assert check(tmp_path, changes) == (1, [fault])


def test_a_cycle_within_a_folder_is_reported(tmp_path):
    cycle = {
        "src/low/a.c": "int b(void); int a(void) { return b(); }",
        "src/low/b.c": "int a(void); int b(void) { return a(); }",
    }
    status, lines = check(tmp_path, cycle)
    assert status == 1
    assert lines in (
        ["a cycle: src/low/a.c uses src/low/b.c uses src/low/a.c"],
        ["a cycle: src/low/b.c uses src/low/a.c uses src/low/b.c"],
    )

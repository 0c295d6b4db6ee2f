"""The Fortran modules have all that the C headers have, laid out as C lays it out.

usage: check_header.py FORTRAN_COMPILER
"""

import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
GENERATOR = runpy.run_path(str(ROOT / "fortran/generate.py"))

# The functions of the headers that the modules have no use for.
NOT_CALLED = {"clmv_halo_set_grid"}  # clmv_halo_set_grid_in_order does the same


def interface_in_c():
    """As the C compiler sees it, which is independent of the generator."""
    script = ROOT / "tests/install/interface.py"
    return subprocess.check_output([sys.executable, script], text=True)


def layout_program(interface):
    """It prints the lines of `interface` on constants, structs and members, but for their types."""
    lines = ["program layout", "use clmove_c", "implicit none"]
    structs = re.findall(r"^struct (\w+)", interface, re.MULTILINE)
    lines += [f"type({GENERATOR['struct_name'](name)}), target :: a_{name}" for name in structs]
    for kind, name in re.findall(r"^(constant|struct|member) ([\w.]+)", interface, re.MULTILINE):
        whole = "a_" + name.split(".")[0]
        part = "a_" + name.replace(".", "%")
        values = {
            "constant": name,
            "struct": f"'of', c_sizeof({whole}), 'bytes'",
            "member": f"size(transfer({part}, [0_c_int8_t])), 'bytes at', &\n"
            f"transfer(c_loc({part}), 0_c_intptr_t) - &\ntransfer(c_loc({whole}), 0_c_intptr_t)",
        }
        lines.append(f"print *, '{kind} {name} ', &\n{values[kind]}")
    return "\n".join([*lines, "end program\n"])


def layout_faults(interface, header, compiler):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "layout.f90").write_text(header + layout_program(interface))
        built = subprocess.run(
            [compiler, "layout.f90", "-o", "layout"], cwd=folder, text=True, capture_output=True
        )
        if built.returncode != 0:
            return [f"header.f90 lacks something: {built.stderr}"]
        printed = subprocess.check_output([Path(folder, "layout")], text=True)
    found = [" ".join(line.split()) for line in printed.splitlines()]
    wanted = [
        re.sub(r"^(member \S+) .*, ", r"\1 ", line)
        for line in interface.splitlines()
        if line.startswith(("constant", "struct", "member"))
    ]
    return [f"C has {c}, and Fortran {f}" for c, f in zip(wanted, found, strict=True) if c != f]


def unwrapped(interface, by_hand):
    """What programs could not reach, because the modules that are written by hand leave it out."""
    for name in re.findall(r"^function [^(]*\b(clmv_\w+)\(", interface, re.MULTILINE):
        called = name.replace("clmv_mpi_", "clmv_impl_fortran_mpi_")
        if f"c_{called}(" not in by_hand and name not in NOT_CALLED:
            yield f"no module in fortran/src calls c_{called}"
    for struct, member in re.findall(r"^member (\w+)\.(\w+)", interface, re.MULTILINE):
        users = [text for text in by_hand.split("end module") if f"{struct})" in text]
        if struct in GENERATOR["WRAPPED"] and not any(
            re.search(rf"%{member}\b", text) for text in users
        ):
            yield f"no module in fortran/src that has a {struct} uses its member {member}"


def main():
    compiler = sys.argv[1]
    interface = interface_in_c()
    output = GENERATOR["OUTPUT"]
    header = output.read_text()
    by_hand = "".join(path.read_text() for path in output.parent.iterdir() if path != output)
    if header != GENERATOR["generated"]():
        sys.exit("the headers have changed; run python3 fortran/generate.py")
    if faults := [*layout_faults(interface, header, compiler), *unwrapped(interface, by_hand)]:
        sys.exit("\n".join(faults))

    # Each check notices a change.
    narrower = header.replace("integer(c_size_t) :: threads", "integer(c_int) :: threads")
    assert "clmv_context_options.threads" in str(layout_faults(interface, narrower, compiler))
    grown = "function cl_int clmv_new(void)\nmember clmv_points.radius int\n"
    assert len(list(unwrapped(grown, by_hand))) == 2


main()

"""Writes src/header.f90: the constants, structs and functions of the C headers, in Fortran.

After a change to a header:  python3 fortran/generate.py

That is all for a constant, and for a member of an options or info struct. A function, or a member
of a struct in WRAPPED, also needs its place in the modules that are written by hand.
tests/fortran/check_header.py says what is missing.
"""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
OUTPUT = ROOT / "fortran/src/header.f90"
# for_fortran.h has the calls of clmove_mpi.h, with Fortran's communicators.
HEADERS = ["include/clmove/clmove.h", "src/base/for_fortran.h"]
WIDTH = 100

# Structs with pointers or indices, which the modules fill in. They are called c_NAME. Programs use
# the others as they are.
WRAPPED = {
    "clmv_view",
    "clmv_move_options",
    "clmv_field_options",
    "clmv_halo_selection",
    "clmv_points",
}

# Fortran 2008 can pass NULL only as a c_ptr. These are PARAMETER, or FUNCTION.PARAMETER.
NULLABLE = {
    "wait_list",
    "event",
    "events",
    "radius",
    "shares",
    "clmv_stencil_create.body",
    "clmv_enqueue_stencil_into.dst",
    "clmv_enqueue_stencil_into.src",
    "clmv_redistribution_rebind.dst",
    "clmv_redistribution_rebind.src",
}

# Fortran has no unsigned integers, so those have the signed kind of their size.
TYPES = {
    "char": "character(kind=c_char)",
    "int": "integer(c_int)",
    "cl_int": "integer(c_int32_t)",
    "cl_uint": "integer(c_int32_t)",
    "cl_bool": "integer(c_int32_t)",
    "cl_mem_flags": "integer(c_int64_t)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "float": "real(c_float)",
    "double": "real(c_double)",
}
POINTER = "type(c_ptr)"
OPENCL_HANDLES = ["cl_context", "cl_device_id", "cl_command_queue", "cl_mem", "cl_event"]
OPENCL_CONSTANTS = {"CL_SUCCESS": 0, "CL_FALSE": 0, "CL_TRUE": 1}
LIMITS = {"INT32_MAX": 2**31 - 1, "INT64_MAX": 2**63 - 1, "INT64_C": int}


class Declaration(NamedTuple):
    """A member, a parameter, or a function with its result."""

    name: str
    base: str
    stars: int
    is_const: bool
    lengths: list[str]


def read_declarations(text: str) -> Iterator[Declaration]:
    """Those of a statement such as `const int *a, b[2][3]`."""
    base, rest = re.split(r"(?<=\w)\b", re.sub(r"\bconst\b", "", text).strip(), maxsplit=1)
    for part in rest.split(","):
        name = re.findall(r"\w+", part)[0]
        yield Declaration(
            name, base, part.count("*"), "const " in text, re.findall(r"\[(.*?)\]", part)
        )


def read_headers() -> str:
    text = "".join((ROOT / header).read_text(encoding="utf-8") for header in HEADERS)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def read_constants(text: str) -> dict[str, int]:
    definitions = re.findall(r"^#define (CLMV_(?!API)\w+) +(\S.*)", text, re.MULTILINE)
    for body in re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.DOTALL):
        definitions += re.findall(r"(\w+) = ([^,]+)", body)
    values = dict(OPENCL_CONSTANTS)
    for name, expression in definitions:
        # The headers' integer expressions mean the same in Python.
        values[name] = eval(expression.strip(), {"__builtins__": {}, **LIMITS, **values})
    return values


def read_structs(text: str) -> dict[str, list[Declaration]]:
    return {
        name: [member for line in body.split(";")[:-1] for member in read_declarations(line)]
        for body, name in re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", text, re.DOTALL)
    }


def read_functions(text: str) -> Iterator[tuple[Declaration, list[Declaration]]]:
    for start, inside in re.findall(r"^CLMV_API\s([^(]+)\(([^)]*)\);", text, re.MULTILINE):
        parts = [] if inside == "void" else inside.split(",")
        yield next(read_declarations(start)), [next(read_declarations(part)) for part in parts]


def struct_name(name: str) -> str:
    return f"c_{name}" if name in WRAPPED else name


def read_types(text: str) -> dict[str, str]:
    """The Fortran type for each C type."""
    handles = OPENCL_HANDLES + re.findall(r"typedef struct \w+ \*(\w+);", text)
    return {
        **TYPES,
        **dict.fromkeys(handles, POINTER),
        **dict.fromkeys(re.findall(r"typedef enum (\w+)", text), TYPES["int"]),
        **{name: f"type({struct_name(name)})" for name in read_structs(text)},
    }


def type_of(declared: Declaration, types: dict[str, str]) -> str:
    if declared.base not in types:
        raise SystemExit(
            f"{declared.name} has the type {declared.base}; add it to TYPES in generate.py"
        )
    return types[declared.base]


def continued(statement: str, indent: int) -> str:
    lines = textwrap.wrap(
        statement,
        WIDTH - 2,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 4),
        break_long_words=False,
    )
    return " &\n".join(lines)


def constant_lines(constants: dict[str, int]) -> Iterator[str]:
    for name, value in constants.items():
        if abs(value) < 2**31:
            yield f"  integer, parameter :: {name} = {value}"
        else:
            yield f"  integer(c_int64_t), parameter :: {name} = {value}_c_int64_t"


def struct_lines(name: str, members: list[Declaration], types: dict[str, str]) -> Iterator[str]:
    yield f"\n  type, bind(C) :: {struct_name(name)}"
    for member in members:
        kind = POINTER if member.stars else type_of(member, types)
        shape = f"({', '.join(reversed(member.lengths))})" if member.lengths else ""
        yield f"    {kind} :: {member.name}{shape} = {'c_null_ptr' if kind == POINTER else 0}"
    yield "  end type"


def parameter_line(function: str, given: Declaration, types: dict[str, str]) -> str:
    """No struct has an intent, lest the compiler think that the memory of a view stays as it is."""
    if given.stars == 0:
        return f"{type_of(given, types)}, value :: {given.name}"
    is_nullable = given.name in NULLABLE or f"{function}.{given.name}" in NULLABLE
    if is_nullable or (given.base, given.stars) == ("void", 1):
        return f"{POINTER}, value :: {given.name}"
    if given.stars == 2:
        is_list = given.base != "void" and given.name != "text"
        return f"{POINTER} :: {given.name}{'(*)' if is_list else ''}"
    kind = type_of(given, types)
    is_list = given.is_const if kind == POINTER else not kind.startswith("type(")
    return f"{kind} :: {given.name}{'(*)' if is_list else ''}"


def function_lines(
    function: Declaration, parameters: list[Declaration], types: dict[str, str]
) -> Iterator[str]:
    name = function.name
    names = ", ".join(parameter.name for parameter in parameters)
    yield continued(f"function c_{name}({names}) result(answer) bind(C,name='{name}')", 4)
    yield "      import"
    for parameter in parameters:
        yield "      " + parameter_line(name, parameter, types)
    yield f"      {POINTER if function.stars else type_of(function, types)} :: answer"
    yield "    end function"


def module_lines(text: str) -> Iterator[str]:
    types = read_types(text)
    structs = read_structs(text)
    yield "! The C headers in Fortran. fortran/generate.py writes this part, so do not edit it.\n"
    yield "! The constants, and the structs that programs use as they are."
    yield "module clmove_header"
    yield "  use, intrinsic :: iso_c_binding"
    yield "  implicit none\n"
    yield from constant_lines(read_constants(text))
    for name, members in structs.items():
        if name not in WRAPPED:
            yield from struct_lines(name, members, types)
    yield "end module\n"
    yield "! The other structs and all functions, with c_ before their names."
    yield "module clmove_c"
    yield "  use clmove_header"
    yield "  implicit none"
    for name, members in structs.items():
        if name in WRAPPED:
            yield from struct_lines(name, members, types)
    yield "\n  interface"
    for function, parameters in read_functions(text):
        yield from function_lines(function, parameters, types)
    yield "  end interface"
    yield "end module"


def generated() -> str:
    return "\n".join(module_lines(read_headers())) + "\n"


if __name__ == "__main__":
    OUTPUT.write_text(generated(), encoding="utf-8")

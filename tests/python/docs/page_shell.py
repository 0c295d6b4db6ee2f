"""Checks the shell commands of a page. Only `clmove info` and `clmove explain` are carried out."""

import functools
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from page_code import BUILD, ON_RANKS, run
from pages import ROOT

# Words of the shell that a command may follow, and those after which the rest is no command.
PREFIXES = {"sudo", "env", "time", "if", "then", "else", "do", "while", "!"}
BUILT_IN = {"cd", "export", "for", "done", "fi", "set", ".", "unset"}
# Tools of some systems only, which the tests must not need.
ELSEWHERE = {"apt-get", "apt", "dnf", "micromamba", "debootstrap", "ldconfig"}
# Their help does not list all their flags.
COMPILERS = {"cc", "c++", "gcc", "g++", "clang", "mpicc", "gfortran", "mpifort"}
NO_DEVICE = "no such device"


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=250)
    return result.stdout + result.stderr


help_of = functools.cache(output_of)


@functools.cache
def project_text():
    """All that could define a name or a setting that the docs mention."""
    folders = [
        ROOT / name
        for name in (
            "include",
            "src",
            "cli",
            "bench",
            "check",
            "support",
            "cmake",
            "fortran",
            "scripts",
            "tests",
        )
    ]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    files = [path for path in files if "python" not in path.relative_to(ROOT).parts]
    files += [ROOT / "run", ROOT / ".ci/run", ROOT / "CMakeLists.txt"]
    return "\n".join(path.read_text(errors="replace") for path in files)


def commands_in(text):
    """Each simple command as its words, with the command substitutions first."""
    text = text.replace("\\\n", " ")
    while inner := re.search(r"\$\(([^()]*)\)", text):
        yield from commands_in(inner[1])
        text = text.replace(inner[0], "$OUTPUT")
    for line in text.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = []
        for word in [*lexer, ";"]:
            if word in (";", "&&", "||", "|", "&", "(", ")"):
                yield words
                words = []
            elif words or not (word in PREFIXES or re.match(r"\w+=", word)):
                words.append(word)


def check_own_program(name, arguments):
    """The programs check all their arguments before they look for the device."""
    if name == "clmove" and arguments[0] in ("info", "explain", "--version", "--help"):
        return run(BUILD / name, *arguments)
    launcher = ON_RANKS if name == "clmove-exchange" else []
    said = output_of(*launcher, BUILD / name, *arguments, "--device", NO_DEVICE)
    assert NO_DEVICE in said, said
    return ""


def check_tool(name, arguments):
    tool = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    assert tool, f"there is no command {name}"
    verb = arguments[:1] if name in ("pip", "git") else []
    if name == "cmake" and arguments[0] in ("--build", "--install"):
        question, arguments = arguments[:1], arguments[1:]
    else:
        question = [*verb, "-h" if name == "git" else "--help"]
    for word in arguments if name not in COMPILERS else []:
        if flag := re.match(r"--[\w-]+", word):
            known = re.findall(r"--[\w-]+", help_of(tool, *question).replace("[no-]", ""))
            assert flag[0] in known, f"{name} has no {flag[0]}"


def check_command(words):
    for end, word in enumerate(words):
        if word.strip("<>&") == "":
            words = words[: end - words[end - 1].isdigit()]
            break
    first, *arguments = words
    name = Path(first).name
    if first == "./run":
        usage = help_of(ROOT / "run", "help")
        assert re.search(rf"^  {re.escape(arguments[0])}\b(?!-)", usage, re.MULTILINE), usage
        passed_on = {"bench": ["clmove", "bench"], "bench-mpi": ["clmove-exchange"]}
        return (
            check_command(passed_on[arguments[0]] + arguments[1:])
            if arguments[0] in passed_on
            else ""
        )
    if name in ("clmove", "clmove-exchange"):
        return check_own_program(name, arguments)
    if name in ("mpirun", "mpiexec", "mpirun.sh"):
        ranks = next(i for i, word in enumerate(arguments) if word.isdigit())
        return check_command(arguments[ranks + 1 :])
    if name in ("sh", "python", "python3") and arguments[0].endswith((".sh", ".py")):
        return check_command(["./" + arguments[0], *arguments[1:]])
    if name in ("python", "python3") and arguments[:2] == ["-m", "pip"]:
        return check_command(arguments[1:])
    if "/" in first and "venv/" not in first:
        path = ROOT / first
        assert path.is_file(), f"there is no file {first}"
        for flag in re.findall(r"(?<!\S)--[\w-]+", " ".join(arguments)):
            assert flag.encode() in path.read_bytes(), f"{first} has no {flag}"
    elif name not in BUILT_IN | ELSEWHERE:
        check_tool(name, arguments)
    return ""


def check_shell(blocks):
    printed = ""
    for block in blocks:
        try:
            run("sh", "-n", "-c", block.text)
            printed += "".join(map(check_command, filter(None, commands_in(block.text))))
        except AssertionError as error:
            raise AssertionError(f"{block}: {error}") from None
    return printed

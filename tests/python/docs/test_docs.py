"""Every block of code and every link in the README and the docs. pages.py explains the marks."""

import re

import pyopencl as cl
import pytest
from page_code import build_opencl, run_c, run_fortran, run_python
from page_shell import check_shell, project_text
from pages import ROOT, Page

PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")]
PAGES += sorted((ROOT / "docs").rglob("*.md"))
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def is_within(block, text):
    """Whether its lines are in `text`, in order. Each may be part of a longer one."""
    lines = iter(lines_of(text))
    return all(any(wanted in line for line in lines) for wanted in lines_of(block))


def cmake_commands(text):
    """Each as its words. Variables, and the name of the user's program, may differ."""
    text = re.sub(r"\bprogram\b", "user", re.sub(r"\$\{\w+\}", "$", re.sub(r"#.*", "", text)))
    return [command.replace("(", " ").split() for command in text.split(")") if command.strip()]


def check_cmake(blocks):
    """Each command is one of tests/install, or its start."""
    files = (ROOT / "tests/install").rglob("CMakeLists.txt")
    tested = cmake_commands("".join(path.read_text() for path in files))
    for block in blocks:
        for words in cmake_commands(block.text):
            found = any(other[: len(words)] == words for other in tested)
            assert found, f"{block}: {words} is not in tests/install"
    return ""


def without_numbers(text):
    return re.sub(r"\d+", "0", text)


def check_blocks(page, context, folder):
    runners = {
        "python": lambda blocks: run_python(blocks, context),
        "c": lambda blocks: run_c(blocks, folder),
        "fortran": lambda blocks: run_fortran(blocks, folder),
        "opencl": lambda blocks: build_opencl(blocks, context),
        "sh": check_shell,
        "cmake": check_cmake,
    }
    printed = "".join(runner(page.code(kind)) for kind, runner in runners.items())
    for block in page.blocks:
        if block.mark.startswith("from "):
            source = ROOT / block.mark.removeprefix("from ")
            assert is_within(block.text, source.read_text()), f"{block}: it is not in {source}"
        elif block.mark.startswith("printed"):
            seen = without_numbers if block.mark.endswith("numbers") else str
            assert is_within(seen(block.text), seen(printed)), f"{block}: not printed in\n{printed}"
        else:
            assert block.kind in runners or block.mark.startswith("unchecked: "), block


def check_links(page):
    for link in page.relative_links():
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        assert target.exists(), f"{page.path}: no file for {link}"
        assert not anchor or anchor in Page(target).anchors(), f"{page.path}: no heading for {link}"


def check_names(page):
    """One that ends in `_` or `*` is the start of a name, and one after `$` is the reader's own."""
    pattern = r"(?<![${])(?:\b|(?<=-D))(?:clmv_|CLMV_|CLMOVE_)\w*\*?"
    for name in set(re.findall(pattern, page.path.read_text())):
        end = "" if name.endswith(("_", "*")) else r"\b"
        assert re.search(name.rstrip("*") + end, project_text()), f"{page.path}: no {name} exists"


@each_page
def test_the_code_works(path, context, tmp_path):
    check_blocks(Page(path), context, tmp_path)


@each_page
def test_the_links_and_names_exist(path):
    check_links(Page(path))
    check_names(Page(path))


def test_the_readme_leads_to_every_page():
    reached, due = set(), PAGES[:1]
    while due:
        reached.add(path := due.pop())
        linked = {
            (path.parent / x.partition("#")[0]).resolve() for x in Page(path).relative_links()
        }
        due += [page for page in PAGES if page.resolve() in linked and page not in reached]
    assert reached == set(PAGES)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("```\nx\n```", "unknown kind ''"),
        ("- item\n  ~~~rust\n  x\n  ~~~", "unknown kind 'rust'"),
        ("```text\nx\n```", "cannot have the mark ''"),
        ("<!-- unchecked: too hard -->\n```c\nx\n```", "cannot have the mark"),
        ("<!-- printed -->\n\n```text\nx\n```", "no block follows"),
        ("<!-- hiden c\nx\n-->", "stray mark"),
        ("> ```c\n> x\n> ```", "stray mark or fence"),
        ("Words.\n\n    x = 1", "needs a fence"),
        ("```c\nx", "has no end"),
        ("```python\nx = 1\n```\n<!-- hidden python\nassert x == 2, 'wrong'\n-->", "wrong"),
        ("```python\nprint(1)\n```\n<!-- printed -->\n```text\n2\n```", "not printed"),
        ("```c\nint unused;\n```", r"page\.md:2:.*unused"),
        ("```c\nint main(void) { return 1; }\n```", "status 1"),
        ("```c\nclmv_plan_build(NULL);\n```", r"page\.md: plan"),
        ("```fortran\nuse clmove\nprint *, clmv_split()\nend\n```", r"page\.f90:3"),
        ("```fortran\nerror stop 3\nend\n```", "status 3"),
        ("```opencl\n__kernel void k(void) { absent(); }\n```", "absent"),
        ("```cmake\nfind_package(absent)\n```", "not in tests/install"),
        ("<!-- from run -->\n```sh\nabsent\n```", "it is not in"),
        ("```sh\nif true\n```", "(?i)syntax"),
        ("```sh\ncd x && A=1 absent\n```", "no command absent"),
        ("```sh\nsh scripts/absent.sh\n```", "no file"),
        ("```sh\n./run absent\n```", "usage"),
        ("```sh\n./run bench --suite absent\n```", "--suite is"),
        ("```sh\nclmove selftest --absent > log\n```", "unknown option"),
        ("```sh\ncc $(pkg-config --absent x)\n```", "has no --absent"),
        ("```sh\ncmake -DCLMOVE_ABSENT=ON .\n```", "no CLMOVE_ABSENT"),
        ("`clmv_plan_buil`", "no clmv_plan_buil"),
        ("![chart](absent.svg)", "no file for"),
        ("# One\n[a](#one) [b](page.md#two)", "no heading for page.md#two"),
    ],
)
def test_a_mistake_in_a_page_is_found(context, tmp_path, text, words):
    def check(path):
        page = Page(path)
        check_blocks(page, context, tmp_path)
        check_links(page)
        check_names(page)

    (tmp_path / "page.md").write_text(text)
    with pytest.raises((AssertionError, cl.Error), match=words):
        check(tmp_path / "page.md")

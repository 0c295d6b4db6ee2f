"""Prepares a public header for the site, so that the header itself needs no markup.

A comment describes the code before it on its line, or else the code right below it. One with a
blank line below is a heading or a passage of prose, and starts one of Doxygen's groups.
"""

import re
from pathlib import Path

WORDS = r"(?:(?!\*/).)*"
PASSAGE = re.compile(rf"^/\*({WORDS})\*/\n(?=\n|#ifndef CLM\w+_H)", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r" ---- (.+?) -+ ")
MACRO_WITH_BODY = re.compile(r"^(#define \w+\([^)]*\))(?:.*\\\n)*.*", re.MULTILINE)
END_OF_INTERFACE = "/* ==== The rest is private"


def with_marked_comments(code: str) -> str:
    code = re.sub(r"^( *)/\* ", r"\1/**\n\1 * ", code, flags=re.MULTILINE)
    return re.sub(r"(?<=\S)( +)/\* ", r"\1/**< ", code)


def prepare_header(header: Path, folder: Path) -> None:
    """Writes the header for Doxygen, and page.rst for a page of docs/api to include."""
    interface, is_cut, _ = header.read_text().partition(END_OF_INTERFACE)
    interface = MACRO_WITH_BODY.sub(r"\1", interface)
    _, *parts = PASSAGE.split(interface + ("#endif\n" if is_cut else ""))
    source, page = [], []
    for number, (words, code) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        group = f"{header.stem}_{number}"
        if heading := HEADING.fullmatch(words):
            page.append(f"{heading[1]}\n{'-' * len(heading[1])}\n")
            words = ""
        source.append(f"/** @defgroup {group} {group}\n *{words}\n * @{{ */")
        source.append(f"{with_marked_comments(code)}\n/** @}} */")
        directive = f".. doxygengroup:: {group}\n   :project: {header.stem}\n"
        page.append(f"{directive}   :desc-only:\n")
        page.append(f"{directive}   :content-only:\n   :members:\n   :undoc-members:\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / header.name).write_text("\n".join(source))
    (folder / "page.rst").write_text("\n".join(page))

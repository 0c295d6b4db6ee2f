"""Reads a page of the docs: its blocks of code, its headings and its links.

A mark is an HTML comment on the line before a fence:

    <!-- printed -->                      the page's code prints these lines
    <!-- printed, with other numbers -->  likewise, but any number matches any other
    <!-- unchecked: REASON -->            text that is neither code nor output
    <!-- from PATH -->                    these lines are in a file that other tests use

A table of measurements follows `<!-- table: NAME -->`, and bench/tables writes it.

Code that readers need not see stands between the lines `<!-- hidden KIND` and `-->`.
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[3]
CODE = ("python", "c", "fortran", "opencl", "sh", "cmake")
TEXT_MARK = re.compile(r"printed(, with other numbers)?|unchecked: \S.*")


@dataclass
class Block:
    path: Path
    line: int  # of the first line of code
    kind: str
    mark: str
    text: str

    def __str__(self):
        return f"{self.path}:{self.line}"


class Page:
    def __init__(self, path):
        self.path = path
        self.blocks = []
        self.prose = []
        lines = enumerate(path.read_text().splitlines(), 1)
        mark, in_list, after_blank = "", False, True
        for number, line in lines:
            where = f"{path}:{number}"
            if fence := re.fullmatch(r" *(```+|~~~+)([^`]*)", line):
                self._add(lines, number, fence[2].strip(), mark, fence[1])
                mark = ""
                continue
            assert not mark, f"{where}: no block follows the mark"
            if hidden := re.fullmatch(r"<!-- hidden (\w+)", line):
                self._add(lines, number, hidden[1], "", "-->")
            elif line.startswith("<!-- table: "):
                continue
            elif comment := re.fullmatch(r" *<!-- (.+) -->", line):
                mark = comment[1]
            else:
                words = re.sub(r"`[^`]+`", "", line)
                assert not re.search(r"<!--|```|~~~|<pre", words), f"{where}: a stray mark or fence"
                if line.strip() and not line.startswith(" "):
                    in_list = bool(re.match(r"[-*] |\d+\. ", line))
                indented = after_blank and not in_list and re.match(r"(    |\t)\s*\S", line)
                assert not indented, f"{where}: indented code needs a fence"
                self.prose.append(line)
            after_blank = not line.strip()
        assert not mark, f"{path}: no block follows the last mark"

    def _add(self, lines, number, kind, mark, end):
        body = []
        for _, line in lines:
            if line.strip() == end:
                break
            body.append(line + "\n")
        else:
            raise AssertionError(f"{self.path}:{number}: the block has no end")
        block = Block(self.path, number + 1, kind, mark, textwrap.dedent("".join(body)))
        assert block.text.strip(), f"{block}: the block is empty"
        assert kind in (*CODE, "text"), f"{block}: a block of the unknown kind {kind!r}"
        if not mark.startswith("from "):
            fits = TEXT_MARK.fullmatch(mark) if kind == "text" else not mark
            assert fits, f"{block}: a {kind} block cannot have the mark {mark!r}; see pages.py"
        self.blocks.append(block)

    def code(self, kind):
        return [block for block in self.blocks if block.kind == kind and not block.mark]

    def anchors(self):
        """As GitHub makes them."""
        found = []
        for line in self.prose:
            if heading := re.fullmatch(r"#+ (.*)", line):
                words = re.sub(r"\]\([^)]*\)", "", heading[1]).lower()
                found.append(re.sub(r"[^\w\- ]", "", words).replace(" ", "-"))
        return {
            f"{name}-{found[:i].count(name)}" if name in found[:i] else name
            for i, name in enumerate(found)
        }

    def relative_links(self):
        text = re.sub(r"`[^`\n]+`", "", "\n".join(self.prose))
        pattern = r'\]\(([^)\s]+)|\b(?:href|src|srcset)="([^"]+)"|^\[[^]]+\]: (\S+)'
        targets = ("".join(groups) for groups in re.findall(pattern, text, re.MULTILINE))
        return [target for target in targets if not re.match(r"[a-z]+:", target)]

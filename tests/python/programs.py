"""Seeded random bodies of integers, with loops, branches and macros. They are C as well, so the
host's compiler says what each means. Their offsets stay within 8, by ways that the body shows."""

import ctypes
import subprocess

import numpy as np

MACROS = """
#define JOIN(a, b) a##b
#define APPLY(f, ...) f(__VA_ARGS__)
#define TWICE(x) ((x) + (x))
#define LOOP(i, first, end) for (int i = first; i < end; i++)
#define SAME(x) x
"""
TYPES = ["int", "uint", "long", "short", "uchar", "char"]


class Writer:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.names = 0

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def number(self, scope, depth):
        """Only a long is multiplied, and each variable is small, so nothing overflows."""
        if depth == 0 or self.rng.random() < 0.2:
            return self.pick(str(self.rng.integers(-4, 5)), "x(0)", *scope, *scope)
        a, b, c = (self.number(scope, depth - 1) for _ in range(3))
        return self.pick(
            f"({a} {self.pick('+', '-', '&', '|', '^', '<', '>=', '==', '&&', '||')} {b})",
            f"({a} {self.pick('/', '%')} {self.pick('2', '3', '5u')})",
            f"((long)(char){a} * (char){b})",
            f"({a} >> ({b} & 3))",
            f"({self.pick('-', '~', '!')} {a})",
            f"(({self.pick(*TYPES)}){a})",
            f"({a} ? {b} : {c})",
            f"TWICE({a})",
            f"c[{a} & 3]",
        )

    def read(self, scope):
        number, name = self.number(scope, 2), self.fresh()
        call = self.pick("x_at(%s)", "JOIN(x, _at)(%s)", "APPLY(x_at, SAME(%s))")
        add = f"sum = sum * 3 + {call};"
        return self.pick(
            add % f"(int){number} % {self.rng.integers(1, 9)}",
            add % f"({number} & 3) - {self.rng.integers(5)}",
            f"{{ long {name} = {number}; if ({name} > -5 && !({name} >= 7)) {add % name} }}",
        )

    def loop(self, scope, depth):
        name, (first, end) = self.fresh(), sorted(self.rng.integers(-3, 5, 2))
        body = self.block([*scope, name], depth - 1, True)
        return self.pick(
            f"LOOP({name}, {first}, {end}) {body}",
            f"for (int {name} = {end}; {name} > {first} && x({first}); {name} -= 2) {body}",
            f"{{ int {name} = {first}; do {body} while (++{name} < {end}); }}",
            f"{{ int {name} = x(1) % 4; while ({name}++ < 2) {body} }}",
        )

    def statement(self, scope, depth, in_loop):
        kind = self.rng.integers(7 if depth else 3)
        number = self.number(scope, 2)
        if kind == 0:
            target = self.pick("a", "b", f"c[{self.number(scope, 1)} & 3]")
            return f"{target} {self.pick('=', '+=', '^=')} (char){number};"
        if kind == 1 and in_loop:
            return f"if ({number}) {self.pick('break', 'continue')};"
        if kind < 3:
            return self.read(scope)
        one, other = (self.block(scope, depth - 1, in_loop) for _ in range(2))
        if kind == 3:
            return f"if ({number}) {one} else {other}"
        if kind == 4:
            return f"switch ({number} & 3) {{ case 0: {one} break; case 1: a++; default: {other} }}"
        return self.loop(scope, depth)

    def block(self, scope, depth, in_loop):
        count = self.rng.integers(1, 4)
        return "{\n" + "\n".join(self.statement(scope, depth, in_loop) for _ in range(count)) + "}"

    def program(self):
        start = "short a = 1; uchar b = 2; char c[4] = {3, -2};"
        return f"{{ {start}\n{self.block(['a', 'b'], 2, False)} {self.read(['a', 'b', 'c[1]'])} }}"


def random_body(seed, parts):
    """Each part has an input and a footprint of its own."""
    writer = Writer(seed)
    body = MACROS + "ulong sum = 0;\n"
    for part in range(parts):
        text = writer.program()
        body += (
            text.replace("x(", f"x{part}(")
            .replace("x_at", f"x{part}_at")
            .replace("(x,", f"(x{part},")
        )
        body += "\n"
    return body + "u_next = sum;"


def on_the_host(body, parts, cells, folder):
    """One step, with every input equal to `cells`, which wrap."""
    readers = "".join(
        f"#define x{part}(i) at(cells, count, here + (int)(i))\n#define x{part}_at x{part}\n"
        for part in range(parts)
    )
    (folder / "host.c").write_text(f"""
        typedef unsigned char uchar; typedef unsigned uint; typedef unsigned long ulong;
        static int at(const short *cells, int count, int i) {{ return cells[(i + count) % count]; }}
        {readers}
        void step(ulong *results, const short *cells, int count) {{
          for (int here = 0; here < count; here++) {{ ulong u_next;
            {body}
            results[here] = u_next; }} }}""")
    command = ["cc", "-w", "-fsigned-char", "-shared", "-fPIC", "host.c", "-o", "host.so"]
    subprocess.run(command, cwd=folder, check=True)
    results = np.zeros(cells.shape, "u8")
    ctypes.CDLL(str(folder / "host.so")).step(results.ctypes, cells.ctypes, len(cells))
    return results

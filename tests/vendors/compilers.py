"""Compiles a program for a GPU of AMD or Intel, and reads what its kernels keep in memory."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

# Of a core, for one program. No user waits for more.
MOST_SECONDS = 60


class Usage(NamedTuple):
    scratch: int  # the bytes of a work-item that are in memory: its arrays and its spills
    detail: str


def run(command: list[str], folder: str) -> str:
    command = ["prlimit", f"--cpu={MOST_SECONDS}", *command]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout


def number_after(label: str, text: str) -> int:
    found = re.search(rf"\b{label}: *(\d+)", text)
    if not found:
        raise RuntimeError(f"the compiler's report has no {label}")
    return int(found[1])


def for_amd(gpu: str, options: str, folder: str) -> dict[str, Usage]:
    libraries = next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
    command = f"clang-15 -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu={gpu} -O3 -S -o -"
    assembly = run(
        [*command.split(), f"--rocm-device-lib-path={libraries}", *options.split(), "kernel.cl"],
        folder,
    )
    usages = {}
    for part in assembly.split(".amdhsa_kernel ")[1:]:
        detail = f"{number_after('NumVgprs', part)} registers"
        usages[part.split()[0]] = Usage(number_after("ScratchSize", part), detail)
    return usages


def for_intel(gpu: str, options: str, folder: str) -> dict[str, Usage]:
    command = f"ocloc compile -file kernel.cl -device {gpu} --format zebin -output binary"
    run([*command.split(), "-output_no_suffix", "-options", options or "-w"], folder)
    binary = Path(folder, "binary").read_bytes()
    # The section .ze_info is YAML. Its sizes are for a thread, which runs `lanes` work-items.
    info = binary[binary.index(b"\nkernels:\n") :].split(b"\n...\n")[0].decode()
    usages = {}
    for part in re.split(r"\n  - name: +", re.split(r"\n\S", info[1:])[0])[1:]:
        lanes = number_after("simd_size", part)
        buffers = part.partition("per_thread_memory_buffers:")[2].split("- type:")[1:]
        scratch = sum(
            number_after("size", buffer) // (1 if "is_simt_thread: " in buffer else lanes)
            for buffer in buffers
        )
        usages[part.split()[0]] = Usage(scratch, f"{lanes} lanes")
    return usages


def compile_for(gpu: str, text: str, options: str) -> dict[str, Usage]:
    """By the name of each kernel."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cl").write_text(text)
        return (for_amd if gpu.startswith("gfx") else for_intel)(gpu, options, folder)

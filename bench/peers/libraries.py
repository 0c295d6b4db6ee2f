"""One interface to NumPy, CuPy and PyTorch. A memory is a flat array of bytes."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .views import Move, View

Run = Callable[[], object]


class NumPy:
    name = "NumPy"
    widest = 16

    def __init__(self) -> None:
        self.module: Any = np

    def takes(self, moves: list[Move]) -> bool:
        return True

    def memory(self, size: int, host: bool) -> Any:
        return (np if host else self.module).empty(size, np.uint8)

    def put(self, array: NDArray[Any], host: bool = False) -> Any:
        return array if host else self.module.asarray(array)

    def get(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get() if hasattr(array, "get") else array)

    def view(self, memory: Any, view: View) -> Any:
        module = np if view.host else self.module
        strides = [stride * view.itemsize for stride in view.strides]
        first = memory[view.offset * view.itemsize :][: view.itemsize].view(view.dtype)
        return module.lib.stride_tricks.as_strided(first, view.shape, strides)

    def wait(self) -> None:
        pass

    def compile(self, function: Callable[..., object]) -> Callable[..., object]:
        return function

    def run_of(self, move: Move, dst_memory: Any, src_memory: Any, rows: Any) -> Run:
        dst, src, module = (
            self.view(dst_memory, move.dst),
            self.view(src_memory, move.src),
            self.module,
        )
        if move.src.listed:
            return lambda: self.take(dst, src, rows)
        if move.dst.listed:
            return lambda: dst.__setitem__(rows, src)
        if move.operation == "negate":
            return lambda: module.negative(src, out=dst)
        if move.operation == "add":
            return lambda: module.add(dst, src, out=dst)
        return lambda: self.copy(dst, src)

    def take(self, dst: Any, src: Any, rows: Any) -> None:
        # With the default mode, NumPy would go through a temporary.
        np.take(src, rows, axis=0, out=dst, mode="clip")

    def copy(self, dst: Any, src: Any) -> None:
        np.copyto(dst, src, casting="unsafe")


class CuPy(NumPy):
    name = "CuPy"

    def __init__(self) -> None:
        self.module = importlib.import_module("cupy")

    def takes(self, moves: list[Move]) -> bool:
        return not any(move.dst.host and move.src.host for move in moves)

    def wait(self) -> None:
        self.module.cuda.runtime.deviceSynchronize()

    def take(self, dst: Any, src: Any, rows: Any) -> None:
        self.module.take(src, rows, axis=0, out=dst)

    def copy(self, dst: Any, src: Any) -> None:
        dense = dst.flags.c_contiguous
        if isinstance(dst, np.ndarray):
            if dense:
                self.module.ascontiguousarray(src).get(out=dst)
            elif dst.flags.f_contiguous:
                self.module.ascontiguousarray(src.T).get(out=dst.T)
            else:
                dst[...] = src.get()
        elif isinstance(src, np.ndarray) and dense and src.flags.c_contiguous:
            dst.set(src)
        else:
            self.module.copyto(dst, self.module.asarray(src), casting="unsafe")


class PyTorch(NumPy):
    name = "PyTorch"

    def __init__(self, device: str) -> None:
        self.module = importlib.import_module("torch")
        self.device = device

    def memory(self, size: int, host: bool) -> Any:
        return self.module.empty(
            size, dtype=self.module.uint8, device="cpu" if host else self.device
        )

    def put(self, array: NDArray[Any], host: bool = False) -> Any:
        return self.module.from_numpy(array).to("cpu" if host else self.device)

    def get(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.cpu().numpy())

    def view(self, memory: Any, view: View) -> Any:
        words = memory.view(getattr(self.module, view.dtype))
        return words.as_strided(view.shape, view.strides, view.offset)

    def wait(self) -> None:
        if self.device == "cuda":
            self.module.cuda.synchronize()

    def run_of(self, move: Move, dst_memory: Any, src_memory: Any, rows: Any) -> Run:
        forwards, reversed_axes = move.src.forwards()
        dst, src = self.view(dst_memory, move.dst), self.view(src_memory, forwards)
        function = self.compile(self.function_of(move, reversed_axes))
        return lambda: function(dst, src, rows)

    def function_of(self, move: Move, reversed_axes: list[int]) -> Callable[..., object]:
        torch = self.module
        if move.src.listed:
            return lambda dst, src, rows: torch.index_select(src, 0, rows, out=dst)
        if move.dst.listed:
            return lambda dst, src, rows: dst.index_copy_(0, rows, src)
        if move.operation == "negate":
            return lambda dst, src, rows: torch.neg(src, out=dst)
        if move.operation == "add":
            return lambda dst, src, rows: dst.add_(src)
        if reversed_axes:
            return lambda dst, src, rows: dst.copy_(src.flip(reversed_axes))
        return lambda dst, src, rows: dst.copy_(src)


class CompiledPyTorch(PyTorch):
    name = "torch.compile"
    widest = 8  # it has no kernels for complex numbers

    def takes(self, moves: list[Move]) -> bool:
        return all(len(moves) == 1 and not (m.dst.host or m.src.host) for m in moves)

    def compile(self, function: Callable[..., object]) -> Callable[..., object]:
        self.module.compiler.reset()
        compiled: Callable[..., object] = self.module.compile(function, dynamic=False)
        return compiled


def installed(on_cuda: bool) -> list[NumPy]:
    """The libraries that can run on that kind of device."""
    found: list[NumPy] = []
    if importlib.util.find_spec("torch"):
        device = "cuda" if on_cuda else "cpu"
        if not on_cuda or importlib.import_module("torch").cuda.is_available():
            found += [PyTorch(device), CompiledPyTorch(device)]
    if not on_cuda:
        found.append(NumPy())
    elif importlib.util.find_spec("cupy"):
        found.append(CuPy())
    return found

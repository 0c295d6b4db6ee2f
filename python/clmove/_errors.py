"""clmove's exception, the wording of refusals, and the checks on names and numbers."""

import contextlib
import numbers
import sys
from collections.abc import Iterator, Sequence

BAD_ARGUMENTS = (TypeError, ValueError, IndexError)


class Error(RuntimeError):
    """A failure of the device, of MPI or of a kernel's build. `status` is the C library's."""

    __module__ = "clmove"

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def error_about(subject: str, error: Exception) -> Exception:
    """It takes the base class, since others, such as UnicodeError's, have more arguments."""
    kind = next(kind for kind in BAD_ARGUMENTS if isinstance(error, kind))
    return kind(f"{subject}: {error}")


@contextlib.contextmanager
def about(subject: str) -> Iterator[None]:
    try:
        yield
    except BAD_ARGUMENTS as error:
        raise error_about(subject, error) from None


def number_of(name: str, choices: Sequence[str], what: str) -> int:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {name!r}")
    return choices.index(name)


def size_option(value: int | None, name: str) -> int:
    """The value for a `size_t` field whose default is 0."""
    if value is None:
        return 0
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer or None, not {value!r}")
    if not 0 < value <= sys.maxsize:
        raise ValueError(f"{name} must be positive and fit 63 bits, not {value}")
    return int(value)


def integer(value: object, name: str, bits: int = 32) -> int:
    """A checked value for a signed C integer."""
    if not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = int(value)
    if abs(number) >> (bits - 1):
        raise ValueError(f"{name} must fit {bits} bits, and {value} does not")
    return number

"""The exceptions. Each derives from `Error` and from the built-in one that a caller expects."""

import errno
import os


class Error(Exception):
    """The base of all of lifejump's exceptions."""


class InputError(Error, ValueError):
    """A request that cannot be met, such as a negative count."""


class ParseError(InputError):
    """A pattern or rule that is not well formed. `line` and `column` count from 1."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class FileError(Error, OSError):
    """A file could not be read or written. It has `errno`, `strerror` and `filename`."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class FilePermissionError(FileError, PermissionError):
    """A file may not be read or written."""


def file_error(code: int | None, name: str, reason: str, filename: str | None) -> FileError:
    """The exception for the system's `code` or, without one, for the `errno` called `name`."""
    if code is None:
        number = getattr(errno, name)
    else:
        # Windows has codes of its own, which `OSError` translates when given as a fourth argument.
        number = OSError(code, reason, None, code).errno or code
        reason = os.strerror(number)
    usual = type(OSError(number, reason))
    classes = {FileNotFoundError: MissingFileError, PermissionError: FilePermissionError}
    own = classes.get(usual, FileError)
    return own(number, reason) if filename is None else own(number, reason, filename)


class LimitError(Error, OverflowError):
    """A number, a list, an array or an output would be too large."""


class MemoryLimitError(LimitError, MemoryError):
    """The work does not fit in the memory budget."""


class PatternWarning(UserWarning):
    """Reading passed over something, or the format that was written loses something."""

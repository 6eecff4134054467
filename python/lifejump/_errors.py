"""The exceptions. Each derives from `Error` and from the built-in one that a caller expects."""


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
    """A file could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class FilePermissionError(FileError, PermissionError):
    """A file may not be read or written."""


class LimitError(Error, OverflowError):
    """A number, a list, an array or an output would be too large."""


class MemoryLimitError(LimitError, MemoryError):
    """The work does not fit in the memory budget."""


class PatternWarning(UserWarning):
    """Reading passed over something, or the format that was written loses something."""

"""The `lifejump` command, which `python -m lifejump` runs too."""

import signal
import sys
from typing import NoReturn

from lifejump._native import run_command


def main() -> NoReturn:
    """Runs the command line, which ends the process."""
    # The command handles signals itself, and must find them as the shell left them.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    run_command(["lifejump", *sys.argv[1:]])


if __name__ == "__main__":
    main()

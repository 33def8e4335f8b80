"""The `randlab` command. Slurm's tasks run this file by its path, so its imports are absolute."""

import signal
import sys

from randlab import _native
from randlab._api import PROGRAM


def main() -> int:
    # The command has its own handler, which would go on to call Python's.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(PROGRAM, sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())

"""The `raisweep` command, and `python -m raisweep`."""

import signal
import sys

from raisweep import _native


def main() -> int:
    """Run the command line, and return its exit code."""
    # The command handles Ctrl-C itself. Python's handler would add a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["raisweep", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

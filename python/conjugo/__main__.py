"""The `conjugo` command."""

import os
import signal
import sys

from conjugo import _core
from conjugo._summary import duckdb_library


def main() -> int:
    duckdb = duckdb_library()
    if duckdb is None:
        sys.exit("conjugo: the command needs DuckDB's Python package: pip install duckdb")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a command must end on it
    arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
    return _core.command(arguments, duckdb, os.fsencode(sys.executable))


if __name__ == "__main__":
    sys.exit(main())

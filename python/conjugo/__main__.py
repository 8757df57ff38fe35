"""The `conjugo` command."""

import os
import signal
import sys
from importlib.util import find_spec

from conjugo import _core


def main() -> int:
    duckdb = find_spec("_duckdb")
    if duckdb is None or duckdb.origin is None:
        sys.exit("conjugo: the command needs DuckDB's Python package: pip install duckdb")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a command must end on it
    arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
    return _core.command(arguments, os.fsencode(duckdb.origin), os.fsencode(sys.executable))


if __name__ == "__main__":
    sys.exit(main())

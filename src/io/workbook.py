"""Writes a sheet of the workbook on standard input as CSV. The argument is its name, or empty for the only one."""

import sys

sys.path.pop(0)  # the user's folder, whose files are not modules

import csv  # noqa: E402

try:
    from python_calamine import CalamineError, CalamineWorkbook
except ImportError:
    sys.exit("reading a workbook needs one more package: pip install python-calamine")


def main(name: str) -> None:
    sys.stdin.buffer.seek(0)
    book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    filled = (one for one in book.sheet_names if book.get_sheet_by_name(one).height > 0)
    names = [name] if name in book.sheet_names else list(filled)
    if not names:
        sys.exit("the workbook is empty.")
    if len(names) > 1 or name not in ("", *book.sheet_names):
        problem = f"there is no sheet {name!r}" if name else "the workbook has several sheets"
        sys.exit(f"{problem}. Choose with --sheet from {', '.join(map(repr, names))}.")
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as out:
        # Every number is a float, and the label 7 must not become 7.0.
        csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
            [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
            for row in book.get_sheet_by_name(names[0]).iter_rows()
        )


try:
    main(sys.argv[1])
except CalamineError as error:
    sys.exit(f"this does not read as a workbook: {error}.")

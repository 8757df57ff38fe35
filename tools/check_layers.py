"""Checks that includes follow the layers of docs/architecture.md, that public headers need no other library, and that
no two headers define one type, whose functions the linker would mix up in silence."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def layers() -> list[str]:
    section = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    return re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)


def includes(folder: Path) -> Iterator[tuple[str, str]]:
    """Where each is, and what it names, after its opening quote or bracket."""
    for path in sorted([*folder.glob("*.h"), *folder.glob("*.cc")]):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if found := re.match(r'\s*#\s*include\s*([<"][^>"]+)', line):
                yield f"{path.relative_to(ROOT)}:{number}", found[1]


def faults() -> Iterator[str]:
    order = layers()
    for name in sorted({path.name for path in (ROOT / "src").iterdir() if path.is_dir()} ^ set(order)):
        yield f"docs/architecture.md: the layers and the folders of src/ differ in {name}"
    for place, layer in enumerate(order):
        for where, header in includes(ROOT / "src" / layer):
            if header[1:].split("/")[0] in ["..", *order[place + 1 :]]:
                yield f"{where}: {layer} may not include {header[1:]}"
    for where, header in includes(ROOT / "include/conjugo"):
        if not re.fullmatch(r'<[a-z_]+|"conjugo/\w+\.h', header):
            yield f"{where}: a public header includes only its like and the standard library, not {header[1:]}"
    defined: dict[str, Path] = {}
    for path in sorted([*ROOT.glob("src/*/*.h"), *ROOT.glob("include/conjugo/*.h")]):
        for name in re.findall(r"^(?:struct|class) (\w+)(?: final)?(?: :.*)? \{", path.read_text(), re.MULTILINE):
            if not path.name.endswith("-inl.h") and defined.setdefault(name, path) != path:
                yield f"{path.relative_to(ROOT)}: {defined[name].relative_to(ROOT)} defines {name} too"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)

#!/usr/bin/env bash
# Writes the R package's tarball, which holds the library's sources, into the current folder.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$root"/{CMakeLists.txt,cmake,include,src,r} "$copy"
(cd "$copy/r" && Rscript bootstrap.R)
R CMD build --no-manual "$copy/r"

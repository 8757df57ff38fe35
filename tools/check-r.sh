#!/usr/bin/env bash
# R CMD check, which runs the package's tests and examples, against the library in the build folder $1. A note fails it.
set -euo pipefail
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# Outside a UTF-8 locale the checker asks for en_US.UTF-8, which a machine may lack.
export CONJUGO_BUILD=$1 LC_ALL=C.UTF-8
rm -rf "$1/r-check" && mkdir "$1/r-check" && cd "$1/r-check"
"$tools/r-tarball.sh" >/dev/null
# The checker would ask the package repositories about dependency cycles.
echo 'options(repos = character())' >profile
# R 4.4 makes a note of any library over 5 MB, and later versions do not.
# A background job ignores Ctrl-C, which one test sends.
env --default-signal=INT _R_CHECK_PKG_SIZES_=false R_PROFILE_USER="$PWD/profile" R CMD check --no-manual conjugo_*.tar.gz
grep -qx 'Status: OK' conjugo.Rcheck/00check.log

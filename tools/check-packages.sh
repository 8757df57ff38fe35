#!/usr/bin/env bash
# Builds each package with the system's own compiler, libraries, Python and R, and runs the main job from it, outside the
# checkout. It takes what is committed. docs/install.md lists what must be installed. The wheel, the source distribution
# and the R tarball are left in build/dist.
#
#   ./dev packages [git] [sdist] [wheel] [r] [cmake] [subdirectory]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dist=$root/build/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"
cd "$work"
git clone -q "$root" source
cp source/examples/cancellations.csv .
unset PYTHONPATH R_LIBS CONJUGO_BUILD
export TMPDIR=$work CXX=g++ CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
# Every route compiles the same sources, so a cache saves five builds of six.
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1
fi

expect() { grep -q "$1" || { echo "the main job did not print $1" >&2; exit 1; }; }
estimate=$(awk '$1 == "AS" && NF > 8 { print $5; exit }' source/README.md)

# Installs into a new environment, and runs the job from the command and from Python.
try_python() {
  python3 -m venv "$1"
  "$1/bin/pip" install -q "$2"
  "$1/bin/conjugo" fit cancellations.csv --family binomial --by carrier --value cancelled --trials flights -o "$1.parquet"
  "$1/bin/conjugo" fit cancellations.csv --family binomial --by carrier --value cancelled --trials flights |
    awk -F, '$1 == "AS" { printf "%.4g\n", $5 }' | expect "$estimate"
  "$1/bin/python" - <<EOF | expect "$estimate"
import conjugo, numpy
rows = numpy.genfromtxt("cancellations.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
fit = conjugo.fit(rows, family="binomial", by="carrier", value="cancelled", trials="flights")
print(f"{fit.groups['estimate'][2]:.4g}")
EOF
}

tool() {
  [[ -d tools ]] || { python3 -m venv tools && tools/bin/pip install -q build auditwheel patchelf; }
  PATH=$work/tools/bin:$PATH python -m "$@"
}

check_git() { try_python git "git+file://$work/source"; }

check_sdist() {
  tool build --sdist --outdir "$dist" source
  try_python sdist "$(ls -t "$dist"/conjugo-*.tar.gz | head -n 1)"
}

check_wheel() {
  tool build --wheel --outdir unrepaired source
  tool auditwheel repair --wheel-dir repaired unrepaired/*.whl
  try_python wheel repaired/*.whl
  # Nothing but the C and C++ run-time libraries may come from the system.
  if ldd wheel/lib/*/site-packages/conjugo/_core*.so | grep -vE "$work|/lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so|ld-linux|vdso"; then
    exit 1
  fi
  cp repaired/*.whl "$dist"
}

check_r() {
  source/tools/r-tarball.sh
  mkdir library
  R CMD INSTALL --library=library conjugo_*.tar.gz
  R_LIBS=library Rscript -e 'rows <- read.csv("cancellations.csv")' \
    -e 'fit <- conjugo::fit(cbind(cancelled, flights - cancelled) ~ (1 | carrier), rows, family = "binomial")' \
    -e 'cat(signif(fitted(fit)[["AS"]], 4))' | expect "$estimate"
  cp conjugo_*.tar.gz "$dist"
}

# Builds the example project with these options.
try_project() {
  cmake -S project -B "source/build/$1" -DCMAKE_BUILD_TYPE=Release "${@:2}"
  cmake --build "source/build/$1"
  "source/build/$1/rates" | expect '^3\.[34]'
}

check_cmake() {
  cmake -S source -B source/build/library -DCONJUGO_FETCH=OFF
  cmake --build source/build/library
  cmake --install source/build/library --prefix "$work/prefix"
  rm -r source/build/library
  try_project installed -DCMAKE_PREFIX_PATH="$work/prefix"
}

check_subdirectory() { try_project within -DCONJUGO_SOURCE="$work/source"; }

cp -r source/examples/project .
routes=("$@")
[[ $# -gt 0 ]] || routes=(git sdist wheel r cmake subdirectory)
for route in "${routes[@]}"; do
  echo "== $route"
  "check_$route" >"$dist/$route.log" 2>&1 &
  wait $! || { tail -n 40 "$dist/$route.log" >&2; exit 1; }
done
echo "Every package works."

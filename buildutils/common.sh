# shellcheck shell=bash
# What the scripts in buildutils/ share. Sourcing it stops the script at any error, and moves to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/texelnet
venv=$tool_cache/venv
cores=$(getconf _NPROCESSORS_ONLN)

# A warning stops the build in CI. Elsewhere, a newer compiler's new warning should not stop a user.
werror=${CI:+-DTEXELNET_WERROR=ON}

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# skip MESSAGE: ends a check that cannot run here. buildutils/test counts status 77 as skipped, never as passed.
skip() {
  echo "$(basename "$0"): skipped: $*" >&2
  exit 77
}

# in_turn NAME COMMAND...: checks run side by side, so those that share something take turns with it.
in_turn() {
  mkdir -p "$root/build"
  {
    if command -v flock > /dev/null; then flock 9; fi
    "${@:2}" 9>&-
  } 9> "$root/build/$1.lock"
}

# need_packages NAME...: installs those of these Debian packages that are missing. Other systems get the list.
need_packages() {
  if ! command -v apt-get > /dev/null; then
    echo "If what follows fails, install your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2> /dev/null) =~ (^|$'\n')installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo > /dev/null || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  local apt=(in_turn apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  "${apt[@]}" update || echo "Going on with the package lists as they are." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" > /dev/null
}

# need_python PIP_ARGUMENT...: installs Python packages, at the versions in tools/requirements.txt, in an environment
# of the project's own, and puts that on the PATH.
need_python() {
  if [[ ! -x $venv/bin/pip ]]; then
    need_packages python3-venv ca-certificates
    python3 -m venv "$venv"
  fi
  [[ $PATH == "$venv/bin:"* ]] || export PATH=$venv/bin:$PATH
  in_turn pip pip install --quiet --no-compile --disable-pip-version-check --constraint "$root/tools/requirements.txt" "$@"
}

# need_conda NAME PACKAGE...: makes an environment of these conda-forge packages, and sets $conda_prefix to its folder.
need_conda() {
  conda_prefix=$tool_cache/conda/$1
  local packages=${*:2} installed=$conda_prefix/texelnet-packages
  [[ -f $installed && $(< "$installed") == "$packages" ]] && return
  command -v micromamba > /dev/null || die "install micromamba, which fetches these from conda-forge: $packages"
  echo "Installing $packages"
  rm -rf "$conda_prefix"
  in_turn conda micromamba create --quiet --yes --prefix "$conda_prefix" --override-channels --channel conda-forge "${@:2}"
  echo "$packages" > "$installed"
}

# need_source NAME PACKAGE: unpacks the source of this Debian package in $tool_cache/NAME-source, to stand in for a
# download. The system's lists are left alone.
need_source() {
  [[ -d $tool_cache/$1-source ]] || in_turn source fetch_source "$tool_cache/$1-source" "$2"
}

fetch_source() (
  [[ ! -d $1 ]] || return 0
  mkdir -p "$tool_cache"
  TMPDIR=$tool_cache make_scratch
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o "APT::Sandbox::User=$(id -un)")
  mkdir "$scratch"/{lists,unpacked}
  # shellcheck disable=SC2016 # apt fills these in.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u > "$scratch/sources.list"
  "${apt[@]}" update && cd "$scratch" && "${apt[@]}" source --download-only "$2" && rm -f ./*.asc &&
    tar -xf "$2"_*.orig.tar.* -C unpacked --strip-components=1 && mv unpacked "$1"
)

# need_zlib_source: a build for another system compiles minizip itself. This sets $zlib_source to the CMake argument that
# spares it the download. Away from Debian, that argument names no folder.
need_zlib_source() {
  zlib_source=-DTEXELNET_ZLIB_SOURCE=
  command -v apt-get > /dev/null || return 0
  if need_source zlib zlib; then zlib_source+=$tool_cache/zlib-source; fi
}

# The compiler, the libraries, and a driver that works with no display and no GPU. GCC needs make to link in parallel.
need_build_tools() {
  need_packages g++ make cmake ninja-build python3-pip libegl-dev libgles-dev libgl-dev libegl-mesa0 libgl1-mesa-dri \
    libglfw3-dev libglm-dev libstb-dev libcli11-dev nlohmann-json3-dev libprotozero-dev libflatbuffers-dev \
    libminizip-dev zlib1g-dev libwebp-dev libgtest-dev libxnnpack-dev libpthreadpool-dev
}

# configure FOLDER CMAKE_ARGUMENT...: picks Ninja for a new folder, and leaves an old one's generator alone.
configure() {
  local folder=$1 generator=
  shift
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja > /dev/null; then generator=-GNinja; fi
  cmake -B "$folder" --log-level=WARNING ${generator:+"$generator"} ${werror:+"$werror"} --no-warn-unused-cli "$@" \
    > /dev/null
}

# build_native TARGET...: the everyday build, in build/.
build_native() {
  need_build_tools
  in_turn build configure build -S .
  in_turn build cmake --build build --parallel "$cores" --target "$@"
}

# configure_variant NAME CMAKE_ARGUMENT...: another configuration, in build/checks/NAME. It is an unoptimised unity
# build, which compiles several times as fast.
configure_variant() {
  need_build_tools
  configure "build/checks/$1" -S . -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON "${@:2}"
}

# build_variant NAME TARGET...
build_variant() {
  local folder=build/checks/$1
  shift
  cmake --build "$folder" --parallel "$cores" --target "$@"
}

# configure_web FOLDER CMAKE_ARGUMENT...: as `emcmake cmake` does, for a unity build.
configure_web() {
  command -v em++ > /dev/null || need_packages emscripten
  need_packages cmake ninja-build python3-pip libglm-dev nlohmann-json3-dev libprotozero-dev libflatbuffers-dev
  # Debian's Emscripten keeps its Node modules here.
  export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs
  need_zlib_source
  configure "$1" -S . -DCMAKE_UNITY_BUILD=ON "$zlib_source" "${@:2}" \
    -DCMAKE_TOOLCHAIN_FILE="$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake"
}

# need_node_modules: installs the tools that check the JavaScript.
need_node_modules() { need_node_modules_in bindings/js; }

# need_node_modules_in FOLDER: installs its npm packages, unless they are there: another check may be using them.
need_node_modules_in() {
  command -v npm > /dev/null || need_packages npm
  in_turn npm install_node_modules "$1"
}

install_node_modules() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] || npm ci --prefix "$1" --silent --no-audit --no-fund
}

# check_module_size FOLDER: fails if what `import "texelnet"` fetches from the package there is too much to download.
check_module_size() {
  local size limit=600000
  size=$(gzip -9 --stdout "$1"/*.js "$1/texelnet.wasm" | wc -c)
  echo "The module and its wasm are $size bytes gzipped, of $limit allowed."
  ((size <= limit)) || die "the module is too big"
}

# run_unit_tests FOLDER [CTEST_ARGUMENT...]: shows only failures and totals. GTEST_FILTER picks among the tests.
run_unit_tests() {
  GTEST_BRIEF=1 ctest --test-dir "$1" --parallel "$cores" --no-tests=error --timeout 1500 --verbose "${@:2}" |
    sed -E -e '/^[0-9]+: (Test command|Working Directory|Test timeout|Environment variables| [A-Z_]+=)/d' \
      -e '/^[0-9]+: (Running main|Note: |\[=+\])/d' -e '/^([0-9]+: )?$|^test [0-9]+$|^ +Start +[0-9]+:/d'
}

# project_files PATTERN...: the files that git tracks or would add.
project_files() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

# Sets $scratch to a new folder, which is removed when the script ends.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

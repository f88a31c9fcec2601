# shellcheck shell=bash
# Installs the pinned programs that development needs. Source it from the repository's root.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/whichrules-dev

# conda_tool NAME VERSION [PACKAGE...]: installs conda-forge packages unless they are there, and prints their prefix.
conda_tool() {
  local prefix=$TOOLS/$1-$2
  if [ ! -s "$prefix/conda-meta/history" ]; then
    command -v micromamba >/dev/null || { echo "micromamba is needed to install $1: put it on PATH" >&2; return 1; }
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2" "${@:3}" >&2 || return
  fi
  echo "$prefix"
}

# system_tool COMMAND PACKAGE...: installs Debian's packages unless the command is there.
system_tool() {
  command -v "$1" >/dev/null && return
  [ "$(id -u)" = 0 ] || { echo "$1 is needed: install ${*:2}" >&2; return 1; }
  apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${@:2}" >&2
}

# node_packages FOLDER: installs its locked packages unless they are current.
node_packages() {
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund >&2)
}

# build_whichrules: sets WHICHRULES to a fresh debug build, unless it names a program already.
build_whichrules() {
  [ -n "${WHICHRULES:-}" ] || cargo build --locked
  export WHICHRULES=${WHICHRULES:-$PWD/target/debug/whichrules}
}

# cross_cargo ARGUMENT...: runs the cargo of a toolchain that also knows macOS and Windows, in a build folder of its own.
cross_cargo() {
  local version=1.96.0 prefix
  prefix=$(conda_tool rust $version {rust-src,rust-std-aarch64-apple-darwin,rust-std-x86_64-pc-windows-msvc}=$version) || return
  PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=target/other-systems cargo "$@"
}

# What the scripts share: packages, their installation, and the development build. Source it from bash.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
parallel_jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

build_packages=(g++ cmake make libboost-context-dev libboost-graph-dev libboost-program-options-dev libyaml-cpp-dev libfmt-dev
  nlohmann-json3-dev libhdf5-dev libpng-dev zlib1g-dev libopenmpi-dev openmpi-bin)
test_packages=("${build_packages[@]}" libgtest-dev libgmock-dev python3 python3-numpy python3-pytest python3-h5py
  python3-pil python3-pip clang libomp-dev gfortran dpkg-dev file chromium chromium-driver python3-selenium
  fonts-dejavu-core locales iproute2 patchelf python3-xarray python3-h5netcdf python3-netcdf4 python3-mpi4py python3-scipy
  python3-matplotlib python3-nbclient python3-ipykernel python3-jsonschema python3-yaml python3-venv)
# The tests build a library for the other kind of processor.
[[ $(uname -m) != x86_64 ]] || test_packages+=(g++-aarch64-linux-gnu qemu-user)
# Earlier versions of clang-tidy also search the system's headers, which takes three times as long.
llvm=22
clang_tidy=clang-tidy-$llvm
lint_packages=("${test_packages[@]}" clang-format "$clang_tidy" libhypre-dev libfftw3-dev)

say() { echo "paraiso: $*" >&2; }

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing. Where it cannot, it names them and carries
# on, since their contents may have been installed in another way.
install_missing() {
  if ! have apt-get || ! have dpkg-query; then
    say "there is no apt here; you need the equivalents of these Debian packages: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "installing with apt-get: ${missing[*]}"
  # One unreachable source fails the update, and need not fail the installation.
  as_root apt-get update -qq >&2 </dev/null || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" \
    >&2 </dev/null || say "could not install ${missing[*]}; trying without"
}

# Runs a command, and shows its output on standard error only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  echo "$output" >&2
  return 1
}

configure_for_development() {
  quietly cmake -S "$root" --preset release -DPARAISO_TESTS=ON -DPARAISO_WERROR=ON
}

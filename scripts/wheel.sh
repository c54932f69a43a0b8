#!/usr/bin/env bash
# Builds dist/frit-*.whl for any Linux with glibc 2.28 or newer, with conda-forge's newest GCC.
#
#   wheel.sh PYTHON_VERSION [PIP_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || {
    echo "A portable wheel needs micromamba, which fetches its compiler. Install it, and try again."
    echo "For systems at least as new as this one, \`pip wheel --no-deps .\` is enough."
    exit 1
} >&2

work=$PWD/build/wheel-$1
tools=$work/tools
[[ -x $tools/bin/python ]] ||
    micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
        "python=$1" pip gxx sysroot_linux-64=2.28 fmt xxhash opencl-headers
pip=("$tools/bin/python" -m pip --disable-pip-version-check --quiet)
"${pip[@]}" install --root-user-action=ignore auditwheel patchelf nanobind numpy scikit-build-core

# VkFFT is the system's. It needs a folder of its own, or the system's C headers would come with it.
vkfft=${FRIT_VKFFT_HEADERS:-/usr/include}
[[ -e $vkfft/vkFFT.h ]] || {
    echo "$vkfft has no vkFFT.h. Install VkFFT, or set FRIT_VKFFT_HEADERS to its folder."
    exit 1
} >&2
rm -rf "$work/vkfft" "$work"/frit-*.whl dist/frit-*.whl
mkdir "$work/vkfft"
cp -rp "$vkfft"/vkFFT* "$work/vkfft"

# The C++ library is linked in and hidden. libgcc_s stays shared: a process needs a single unwinder.
# GCC's own specs replace conda-forge's, which would make the wheel seek libraries in this folder.
CXX=$tools/bin/g++ CMAKE_PREFIX_PATH=$tools \
    LDFLAGS="-static-libstdc++ -Wl,--exclude-libs,ALL -specs=builtin.specs" \
    "${pip[@]}" wheel --no-deps --no-build-isolation --wheel-dir "$work" \
    --config-settings={build-dir="$work/build",cmake.define.FRIT_VKFFT_HEADERS="$work/vkfft"} \
    "${@:2}" .
PATH=$tools/bin:$PATH auditwheel repair --plat manylinux_2_28_x86_64 --wheel-dir dist \
    "$work"/frit-*.whl

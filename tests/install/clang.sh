#!/usr/bin/env bash
# Builds Frit with conda-forge's newest Clang and Debian 13's VkFFT 1.3, and tests its transforms.
#
#   clang.sh PYTHON    PYTHON has the build tools and pytest, and gets this build of Frit
set -euo pipefail
cd "$(dirname "$0")/../.."

work=$PWD/build/clang
[[ -x $work/tools/bin/clang++ ]] ||
    micromamba create --yes --quiet --prefix "$work/tools" --override-channels \
        --channel conda-forge clangxx
[[ -e $work/vkfft/usr ]] || scripts/unpack_from_debian.sh "$work/vkfft" trixie libvkfft-dev

# Clang takes the system's headers. Its warnings do not depend on optimisation, which would take
# several times as long.
CXX=$work/tools/bin/clang++ CXXFLAGS="--no-default-config --sysroot=/ --gcc-toolchain=/usr \
--target=$(g++ -dumpmachine)" \
    "$1" -m pip --disable-pip-version-check install --quiet --no-deps --no-build-isolation \
    --config-settings=build-dir="$work/build" \
    --config-settings=cmake.define.{FRIT_WERROR=ON,CMAKE_CXX_FLAGS_RELEASE=-O0} \
    --config-settings=cmake.define.FRIT_VKFFT_HEADERS="$work/vkfft/usr/include" .

notices=$("$1" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
for library in fmt xxHash robin-map VkFFT nanobind; do
    grep -q Copyright "$notices"/frit-*.dist-info/licenses/$library.txt
done
"$1" -c 'from frit import _core; assert _core.has_fft'  # or the tests would be skipped
"$1" -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal tests/python/test_fourier.py

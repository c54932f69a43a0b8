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

# The package comes from the system's own mirror, through lists that the system never sees.
if [[ ! -d $work/vkfft ]]; then
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
    [[ $mirror ]] || { echo "This script needs Debian 12's package sources." >&2; exit 1; }
    mkdir -p "$work/lists/partial"
    echo "deb $mirror trixie main" >"$work/sources.list"
    apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
         -o Dir::State="$work" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" download libvkfft-dev)
    dpkg-deb --extract "$work"/libvkfft-dev_*.deb "$work/vkfft"
fi

# Clang takes the system's headers, and finds a deprecated call inside their `stable_sort`. Its
# warnings do not depend on optimisation, which would take several times as long.
CXX=$work/tools/bin/clang++ CXXFLAGS="--no-default-config --sysroot=/ --gcc-toolchain=/usr \
--target=$(g++ -dumpmachine) -Wno-deprecated-declarations" \
    "$1" -m pip --disable-pip-version-check install --quiet --no-deps --no-build-isolation \
    --config-settings=build-dir="$work/build" \
    --config-settings=cmake.define.{FRIT_WERROR=ON,CMAKE_CXX_FLAGS_RELEASE=-O0} \
    --config-settings=cmake.define.FRIT_VKFFT_HEADERS="$work/vkfft/usr/include" .

"$1" -c 'from frit import _core; assert _core.has_fft'  # or the tests would be skipped
"$1" -m pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal tests/python/test_fourier.py

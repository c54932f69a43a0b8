#!/usr/bin/env bash
# Builds the core with MinGW, and runs its tests under Wine, whose OpenCL.dll reaches Linux's PoCL.
#
#   windows.sh [GOOGLETEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/setup.sh packages g++-mingw-w64-x86-64-posix wine wine64
tests/systems/build.sh windows

work=$PWD/build/windows
export WINEPREFIX=$work/wine WINEDEBUG=-all POCL_CACHE_DIR=$work/pocl FRIT_DEVICE=portable
trap 'wineserver --wait' EXIT
wine "$work/tests/cpp/core_tests.exe" --gtest_brief=1 "$@"

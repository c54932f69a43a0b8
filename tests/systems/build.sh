#!/usr/bin/env bash
# Builds the core and its tests into build/SYSTEM, with the toolchain file cmake/SYSTEM.cmake.
#
#   build.sh SYSTEM
set -euo pipefail
cd "$(dirname "$0")/../.."

# These libraries are only headers. They need a folder of their own, or this system's C headers
# would come with them.
work=$PWD/build/$1
mkdir -p "$work/headers"
cp -rpu /usr/include/{CL,fmt,xxhash.h,vkFFT*} "$work/headers"

# Optimisation would take several times as long.
cmake -S . -B "$work" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    --toolchain "cmake/$1.cmake" -DFRIT_WERROR=ON \
    -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DFRIT_{OPENCL,FMT,XXHASH,VKFFT}_HEADERS="$work/headers"
cmake --build "$work" --target core_tests -- -k 0

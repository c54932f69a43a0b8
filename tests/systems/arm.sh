#!/usr/bin/env bash
# Builds the core for 64-bit Arm, and runs its tests under QEMU, on Debian's PoCL for Arm.
#
#   arm.sh [GOOGLETEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/setup.sh packages g++-aarch64-linux-gnu qemu-user
tests/systems/build.sh arm

work=$PWD/build/arm
root=$work/root
[[ -e $root/etc/OpenCL ]] ||
    scripts/unpack_from_debian.sh "$root" bookworm pocl-opencl-icd:arm64 --with-dependencies

# PoCL finds its own files from the path of its library, so that must be the true one. It links
# each kernel with the cross compiler's linker, which runs outside QEMU.
OCL_ICD_VENDORS=$root/etc/OpenCL/vendors FRIT_CACHE_DIR=$work/cache \
    COMPILER_PATH=/usr/aarch64-linux-gnu/bin \
    LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-g++ -print-libgcc-file-name)") \
    qemu-aarch64 -cpu neoverse-n1 -L "$root" -E LD_LIBRARY_PATH="$root/usr/lib/aarch64-linux-gnu" \
    "$work/tests/cpp/core_tests" --gtest_brief=1 "$@"

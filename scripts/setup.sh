#!/usr/bin/env bash
# Gets a machine ready to build and run Frit, and says what it installs before it does.
#
#   setup.sh packages [MORE...]   the compiler, headers, OpenCL loader and CPU driver
#   setup.sh venv FOLDER          a virtual environment with Python 3.11 or newer
set -euo pipefail

PACKAGES=(g++ cmake ninja-build libfmt-dev libxxhash-dev libgtest-dev opencl-c-headers
          ocl-icd-libopencl1 pocl-opencl-icd libvkfft-dev)

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

install_missing() {
    local missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { echo "That needs root, and there is no sudo." >&2; exit 1; }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

name_missing() {
    local missing=() compiler=${CXX:-c++}
    has_header() { "$compiler" -std=c++20 -E -x c++ - <<<"#include <$1>" >/dev/null 2>&1; }
    has_header span || missing+=("a C++20 compiler")
    command -v cmake >/dev/null || missing+=("CMake")
    command -v ninja >/dev/null || missing+=("Ninja")
    has_header CL/cl_icd.h || missing+=("the OpenCL headers")
    has_header fmt/core.h || missing+=("fmt's headers")
    has_header xxhash.h || missing+=("xxHash's header")
    has_header gtest/gtest.h || missing+=("GoogleTest")
    ((${#missing[@]})) || return 0
    {
        echo "Install these with your system's package manager, then run make again:"
        printf '  %s\n' "${missing[@]}" "an OpenCL driver, if you have none: your GPU vendor's, or PoCL"
        echo "Fedora: gcc-c++ cmake ninja-build opencl-headers fmt-devel xxhash-devel gtest-devel ocl-icd pocl"
        echo "Arch:   gcc cmake ninja opencl-headers fmt xxhash gtest ocl-icd pocl"
    } >&2
    exit 1
}

find_python() {
    local check='import ensurepip, os, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"))'
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c "$check" 2>/dev/null; then
            echo "$python"
            return 0
        fi
    done
    return 1
}

make_venv() {
    if ! find_python >/dev/null && has_apt; then
        install_missing python3-dev python3-venv
        # Ubuntu 22.04's own is too old.
        find_python >/dev/null || install_missing python3.11-dev python3.11-venv
    fi
    local python
    python=$(find_python) || {
        echo "Install Python 3.11 or newer, with its headers and its venv module." >&2
        exit 1
    }
    echo "Making a virtual environment in $1 with $python, for NumPy and the build tools."
    "$python" -m venv "$1"
}

case ${1:-} in
    packages) if has_apt; then install_missing "${PACKAGES[@]}" "${@:2}"; else name_missing; fi ;;
    venv) make_venv "$2" ;;
    *) echo "usage: setup.sh packages [MORE...] | venv FOLDER" >&2; exit 2 ;;
esac

#!/usr/bin/env bash
# Makes a virtual environment with a wheel, every extra and pytest, and tries the extra `cpu`.
#
#   extras.sh FOLDER PYTHON WHEEL [PIP_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/../.."

"$2" -m venv --clear --without-pip "$1"
"$2" -m pip --disable-pip-version-check --python "$1" install --quiet --no-compile \
    "$3[training,dask,mpi,cpu]" pip pytest pytest-xdist "${@:4}"
"$1/bin/python" -m pip --disable-pip-version-check list --format freeze | xargs
"$1/bin/python" -c 'from frit import _core; assert _core.has_fft'
for library in fmt xxHash VkFFT nanobind robin-map; do
    grep -q Copyright "$1"/lib/python*/site-packages/frit-*.dist-info/licenses/$library.txt
done

# Without the system's drivers, Frit must find Intel's, and no library of the current folder.
environment=$(realpath "$1")
tour=$PWD/tests/python/tour.py
mkdir "$environment/elsewhere"
cd "$environment/elsewhere"
touch libz.so.1 librt.so.1
OCL_ICD_VENDORS=$PWD FRIT_DEVICE="Intel(R) OpenCL" FRIT_PLACE=device FRIT_FALLBACK=error \
    FRIT_CACHE_DIR=/dev/null "$environment/bin/python" "$tour" scans

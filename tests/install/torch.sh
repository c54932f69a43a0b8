#!/usr/bin/env bash
# Runs tests/torch on the local wheel, with conda-forge's CPU build of that version of PyTorch.
#
#   torch.sh PYTHON VERSION [PYTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/../.."

prefix=$PWD/build/torch-$2
[[ -x $prefix/bin/python ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "python=$("$1" -c 'import sysconfig; print(sysconfig.get_python_version())')" \
        "pytorch=$2=cpu_generic*" numpy pip
pip=("$prefix/bin/python" -m pip --disable-pip-version-check install --quiet --root-user-action=ignore)
"${pip[@]}" expecttest hypothesis pytest pytest-xdist transformers
"${pip[@]}" --no-deps --force-reinstall build/frit-*.whl
OMP_NUM_THREADS=1 "$prefix/bin/python" -m pytest --quiet --numprocesses auto --maxprocesses 4 \
    --dist worksteal tests/torch "${@:3}"

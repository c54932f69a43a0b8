#!/usr/bin/env bash
# Unpacks Debian 13's rusticl, with all the libraries that it needs, into build/rusticl. Then
#
#   build/rusticl/run python script.py
#
# runs a program whose only device is Mesa's llvmpipe. Other programs see no new driver.
# Debian 12's own rusticl is Mesa's first, which has no float64, and its backports have none.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/build/rusticl
# Mesa reads its library functions from a fixed path, so those are the system's.
scripts/setup.sh packages libclc-15 debian-archive-keyring
[[ -x $folder/run ]] && exit 0

scripts/unpack_from_debian.sh "$folder" trixie mesa-opencl-icd --with-dependencies
rm "$folder/etc/OpenCL/vendors/mesa.icd"  # Clover, Mesa's older driver
ln -s "$folder"/usr/lib/llvm-*/lib "$folder/usr/lib/lib"  # where Mesa seeks Clang's headers

# Those libraries need their own C library, so its loader starts the program.
cat >"$folder/run" <<'END'
#!/usr/bin/env bash
root=$(dirname "$(realpath "$0")")
libraries=$root/usr/lib/$(uname -m)-linux-gnu
export OCL_ICD_VENDORS=$root/etc/OpenCL/vendors RUSTICL_ENABLE=llvmpipe
exec "$libraries"/ld-linux*.so.? --library-path "$libraries" "$(command -v "$1")" "${@:2}"
END
chmod +x "$folder/run"

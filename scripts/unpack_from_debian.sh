#!/usr/bin/env bash
# Unpacks a package of any Debian release and processor into a folder, and installs nothing.
#
#   unpack_from_debian.sh FOLDER RELEASE PACKAGE[:ARCHITECTURE] [--with-dependencies]
set -euo pipefail

# It comes from the system's own mirror, through lists that the system never sees.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
[[ $mirror ]] || { echo "This script needs Debian 12's package sources." >&2; exit 1; }
IFS=: read -r package architecture <<<"$3"
: "${architecture:=$(dpkg --print-architecture)}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists,archives}/partial "$1"
echo "deb $mirror $2 main" >"$work/sources.list"
apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
     -o Dir::State="$work" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
     -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
     -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
if [[ ${4:-} == --with-dependencies ]]; then
    "${apt[@]}" install --download-only --no-install-recommends "$package"
else
    (cd "$work/archives" && "${apt[@]}" download "$package")
fi
for file in "$work"/archives/*.deb; do dpkg-deb --extract "$file" "$1"; done

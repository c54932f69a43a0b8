#!/usr/bin/env bash
# Unpacks a package of Debian 13 into a folder, on Debian 12, and installs nothing.
#
#   unpack_from_debian_13.sh FOLDER PACKAGE [--with-dependencies]
set -euo pipefail

# It comes from the system's own mirror, through lists that the system never sees.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
[[ $mirror ]] || { echo "This script needs Debian 12's package sources." >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists,archives}/partial "$1"
echo "deb $mirror trixie main" >"$work/sources.list"
apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
     -o Dir::State="$work" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
     -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
if [[ ${3:-} == --with-dependencies ]]; then
    "${apt[@]}" install --download-only --no-install-recommends "$2"
else
    (cd "$work/archives" && "${apt[@]}" download "$2")
fi
for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done

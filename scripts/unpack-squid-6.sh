#!/usr/bin/env bash
# Unpacks Debian 13's Squid 6 and its libraries into a folder, beside the installed Squid, and writes FOLDER/squid to run it.
# It uses the Debian mirror that apt already has, installs nothing, and leaves apt's own lists alone.
set -euo pipefail
mkdir -p "${1:?Usage: unpack-squid-6.sh FOLDER}"
folder=$(realpath "$1")
[ -x "$folder/squid" ] && exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:?apt knows no Debian mirror} trixie main" >"$scratch/sources.list"
mkdir -p "$scratch"/{lists,archives}/partial
touch "$scratch/status"

# With an empty status, apt takes every library for missing and fetches it.
apt() {
  apt-get -qq -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State="$scratch" \
    -o Dir::State::status="$scratch/status" -o Dir::Cache="$scratch" -o APT::Sandbox::User="$(id -un)" \
    -o Acquire::Languages=none "$@"
}
apt update --error-on=any
apt install --download-only --yes --no-install-recommends squid-openssl
for package in "$scratch"/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done

# It needs a newer C library than the system's, so its own loader starts it.
loader=$(find "$folder"/usr/lib/*-linux-gnu -maxdepth 1 -name 'ld-linux*')
printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' "$loader" "$(dirname "$loader")" "$folder/usr/sbin/squid-openssl" >"$folder/squid"
chmod +x "$folder/squid"

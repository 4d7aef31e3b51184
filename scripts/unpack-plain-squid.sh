#!/usr/bin/env bash
# Unpacks Debian's default `squid`, which has no OpenSSL, into a folder and links FOLDER/squid to it. It installs nothing.
# The package conflicts with squid-openssl, so the two cannot be installed together.
set -euo pipefail
mkdir -p "${1:?Usage: unpack-plain-squid.sh FOLDER}"
folder=$(realpath "$1")
[ -x "$folder/squid" ] && exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
apt-get -qq -o APT::Sandbox::User="$(id -un)" download squid
dpkg-deb --extract squid_*.deb "$folder"
ln -s "$(find "$folder/usr/sbin" -type f -name 'squid*')" "$folder/squid"

# shellcheck shell=bash
# What scripts/webrain and scripts/test share: installing system packages. All output goes to stderr.

has() { command -v "$1" >/dev/null; }

# Installs those of the named Debian packages that are missing.
install_debian() {
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Ubuntu has apt too, but its chromium is a snap, which cannot use webrain's folders.
is_debian() { grep -qx 'ID=debian' /etc/os-release 2>/dev/null; }

need_rust() {
  has cargo || { echo "webrain needs Rust 1.95 or later: see https://rustup.rs" >&2; exit 1; }
  if ! has cc && has apt-get; then install_debian build-essential; fi
}

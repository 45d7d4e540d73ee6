#!/bin/sh
# Installs Debian packages without starting their servers, or prints the command that would.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "Install these with your system's package manager, then try again: $*" >&2
    exit 1
fi
if [ "$(id -u)" != 0 ]; then
    sudo -n true 2>/dev/null && exec sudo "$0" "$@"
    printf 'Some programs are missing. This installs them:\n\n    sudo %s\n\n' "$0 $*" >&2
    exit 1
fi

units() { systemctl list-unit-files --no-legend --state=enabled 2>/dev/null | cut -d' ' -f1; }
enabled_before=$(units)

# Packages ask this script before they start a service, and 101 means no.
policy=/usr/sbin/policy-rc.d
kept=$policy.before-manille
if [ -e $policy ] || [ -L $policy ]; then mv $policy $kept; fi
trap 'rm -f $policy; if [ -e $kept ] || [ -L $kept ]; then mv $kept $policy; fi' EXIT
trap 'exit 1' HUP INT TERM
printf '#!/bin/sh\nexit 101\n' >$policy
chmod 755 $policy

export DEBIAN_FRONTEND=noninteractive
apt-get -qq update
apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"

# Nor should the new servers start at the next boot.
for unit in $(units | grep -E '^(postgresql|redis|nginx|pgbouncer)'); do
    echo "$enabled_before" | grep -qxF "$unit" || systemctl disable --quiet "$unit"
done

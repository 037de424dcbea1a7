# What every recipe uses. The caller sets $dir, the folder to install in. Finished steps are skipped on the next run.
set -euo pipefail

fail() { echo "error: $*" >&2; exit 2; }

mkdir -p "$dir"/{bin,done,versions}
exec 9>"$dir/done/lock"
flock 9
scratch=$(mktemp -d -p "$dir")
trap 'rm -rf "$scratch"' EXIT
lib=usr/lib/x86_64-linux-gnu

# system PACKAGE...: install from Debian 12, if any is missing. Nothing else needs root.
system() {
  [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed) -ge $# ]] && return
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "root must first run: apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing Debian's $*" >&2
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# once TITLE STEP ARGS...: run STEP unless it has already finished with the same arguments.
once() {
  local title=$1 stamp; shift
  stamp=$dir/done/$1-$(cksum <<<"$*" | cut -d' ' -f1)
  [[ -e $stamp ]] || { echo "Installing $title" >&2; "$@"; touch "$stamp"; }
}

# apt_from SUITE ARGS...: apt-get on one Debian suite, from the mirror that apt is set to use. The package lists are
# private, so the system never learns of that suite.
apt_from() {
  local suite=$1 state=$scratch/apt-$1 sibling=bookworm mirror; shift
  local apt=(apt-get -qq -o APT::Sandbox::User=root -o Dir::Etc::SourceList="$state/sources.list"
    -o Dir::Etc::SourceParts="$state/parts" -o Dir::State::Lists="$state/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$state")
  if [[ ! -d $state ]]; then
    # Security updates have a mirror of their own; every other suite stands beside bookworm.
    [[ $suite != *-security ]] || sibling=bookworm-security
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $sibling" | sed -n 1p)
    [[ $mirror ]] || fail "apt has no source for $sibling; add one to /etc/apt/sources.list"
    mkdir -p "$state"/{lists/partial,parts}
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror $suite main" >"$state/sources.list"
    "${apt[@]}" update --error-on=any
  fi
  "${apt[@]}" "$@"
}

# unpack FOLDER SUITE PACKAGE...: unpack under $dir/FOLDER, without dependencies.
unpack() (
  folder=$dir/$1 suite=$2; shift 2
  mkdir -p "$folder"
  cd "$(mktemp -d -p "$scratch")"
  apt_from "$suite" download "$@"
  for deb in *.deb; do
    dpkg-deb -x "$deb" "$folder"
    [[ $folder != "$dir/." ]] || dpkg-deb -W "$deb" >"$dir/versions/${deb%%_*}"
    rm "$deb"
  done
)

# conda FOLDER SPEC...: install from conda-forge under $dir/FOLDER, with conda's own client library from PyPI.
conda() {
  local folder=$dir/$1; shift
  python3 -m pip --version &>/dev/null || system python3-pip
  [[ -d $scratch/client ]] || PIP_ROOT_USER_ACTION=ignore python3 -m pip -q --disable-pip-version-check --no-cache-dir \
    install --target "$scratch/client" py-rattler==0.28.0
  rm -rf "$folder"
  PYTHONPATH=$scratch/client python3 - "$scratch" "$folder" "$@" <<'END'
import asyncio, os, sys
import rattler

async def install(cache: str, prefix: str, *specs: str) -> None:
    gateway = rattler.Gateway(f"{cache}/index")
    packages = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, f"{cache}/packages", show_progress=False)

asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # the client's threads can crash an interpreter that is shutting down
END
}

# wrapper PATH: write a script from standard input, with $dir set. A running compiler keeps its old copy.
wrapper() {
  mkdir -p "$(dirname "$dir/$1")"
  { printf '#!/usr/bin/env bash\ndir=%q\n' "$dir"; cat; } >"$scratch/wrapper"
  chmod +x "$scratch/wrapper"
  mv "$scratch/wrapper" "$dir/$1"
}

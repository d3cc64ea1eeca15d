#!/usr/bin/env bash
# Installs the programs that the tests drive, on Debian with micromamba: Chromium and CLIPS from the system's packages,
# and the rest from conda-forge into $RULELENS_TOOLS (by default ~/.cache/rulelens/tools).
set -euo pipefail

tools=${RULELENS_TOOLS:-$HOME/.cache/rulelens/tools}
packages=(code-server=4.114.0 'nvim>=0.12' helix tree-sitter-cli actionlint shellcheck)

missing=()
[[ -n ${RULELENS_BROWSER:-} ]] || command -v chromium >/dev/null || missing+=(chromium fonts-dejavu-core)
command -v clips >/dev/null || missing+=(clips)
if ((${#missing[@]} > 0)); then
  as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

if [[ ! -f $tools/packages.txt || $(<"$tools/packages.txt") != "${packages[*]}" ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba first: the test tools come from conda-forge." >&2; exit 1; }
  action=create
  [[ ! -d $tools/conda-meta ]] || action=install
  micromamba "$action" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$tools/packages.txt"
fi

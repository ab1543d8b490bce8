#!/bin/bash
# Usage (as root): install.sh [slurm] [python] [condor] [kubernetes] [groovy] [docker]
# Installs the real programs that judge allot's output; with no argument, all of them. What is there already is kept.
# Slurm comes from Debian. The rest goes into folders of its own under ${ALLOT_CACHE:-~/.cache/allot}.
set -euo pipefail
cache=${ALLOT_CACHE:-$HOME/.cache/allot}
mkdir -p "$cache"

from_conda() {
  local folder=$cache/$1
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "install.sh: micromamba is needed for $*; see https://mamba.readthedocs.io" >&2
    exit 1
  fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
  echo "$*" >"$folder/.installed"
}

install_slurm() {
  [ "$(command -v slurmctld munged ip openssl | wc -l)" = 4 ] && return
  local apt=(flock "$cache/apt.lock" apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update
  DEBIAN_FRONTEND=noninteractive "${apt[@]}" install -y --no-install-recommends slurm-wlm munge iproute2 openssl >/dev/null
}

# Toil, HTCondor's ClassAd library and the test runner.
install_python() {
  local folder=$cache/schedulers packages=(toil==9.6.0 htcondor==25.14.1 pytest PyYAML)
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "${packages[*]}" ] && return
  python3 -m venv "$folder"
  if command -v uv >/dev/null; then
    uv pip install --quiet --python "$folder" "${packages[@]}"
  else
    "$folder/bin/pip" install --quiet --no-compile --disable-pip-version-check "${packages[@]}"
  fi
  echo "${packages[*]}" >"$folder/.installed"
}

[ $# -gt 0 ] || set -- slurm python condor kubernetes groovy docker
for part in "$@"; do
  case $part in
    slurm) install_slurm ;;
    python) install_python ;;
    condor) from_conda condor htcondor-utils=25 ;;
    kubernetes) from_conda kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd ;;
    groovy) from_conda groovy groovy=4_0_28 ;;
    docker) command -v docker >/dev/null || from_conda docker docker-cli ;;
    *) echo "install.sh: unknown part $part" >&2; exit 2 ;;
  esac
done

# shellcheck shell=bash
# Shared by tools/quickstart and tools/check, which source it from the top of the project.

die() {
  echo "$0: $*" >&2
  exit 1
}

# install_packages STEP...: installs what tools/packages.txt lists for those steps, if missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here; see that what tools/packages.txt lists is installed." >&2
    return
  fi
  local step package missing=() as_root=()
  while read -r step package; do
    [[ -n $step && " $* " == *" $step "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done <tools/packages.txt
  ((${#missing[@]} > 0)) || return 0

  if (($(id -u) != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source need not keep the others from serving.
  "${apt[@]}" update || echo "apt-get update failed; trying the package lists as they are." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
    die "the installation failed; as root, run: apt-get install ${missing[*]}"
}

# As many jobs as there are cores, but no more than one for each GiB of free memory.
job_count() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ {
    fit = int($2 / 1048576); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is already set up keeps its generator.
configure() {
  local folder=$1 first_time=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]]; then
    command -v ninja >/dev/null && first_time+=(-G Ninja)
    command -v ccache >/dev/null && first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -B "$folder" --log-level=WARNING "${first_time[@]}" "$@"
}

# What the scripts in tools/ share. Everything that they build goes into .build/.
set -eu
cd "$(dirname "$0")/.."
root=$(pwd)
mkdir -p .build/library
export R_LIBS="$root/.build/library${R_LIBS:+:$R_LIBS}"
export MAKEFLAGS="${MAKEFLAGS:--j2}"
# The same sources are compiled in several folders, so a compiler cache saves minutes.
export PATH="/usr/lib/ccache:$PATH" CCACHE_NOHASHDIR=1

has_apt() { command -v apt-get > /dev/null; }

apt_get() {
  if [ "$(id -u)" -eq 0 ]; then as_root=; else as_root=sudo; fi
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@"
}

refresh_apt() {
  [ -n "${apt_refreshed:-}" ] || apt_get update
  apt_refreshed=yes
}

# Installs Debian or Ubuntu packages. On other systems it names them, and carries on.
need_system() {
  if ! has_apt; then
    echo "If this fails, install your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  missing=
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "Installing$missing"
  refresh_apt
  apt_get install $missing > /dev/null
}

missing_r_packages() {
  Rscript -e 'cat(Filter(function(p) !nzchar(system.file(package = p)), commandArgs(TRUE)))' "$@"
}

install_from_cran() {
  library=$1
  shift
  Rscript -e 'repos <- sub("^@CRAN@$", "https://cran.r-project.org", getOption("repos"))' \
    -e 'install.packages(commandArgs(TRUE)[-1], commandArgs(TRUE)[1], repos, quiet = TRUE)' \
    "$library" "$@"
}

# Installs R packages: the system's builds where it has them, and the rest from CRAN.
need_r() {
  absent=$(missing_r_packages "$@")
  if [ -n "$absent" ] && has_apt; then
    refresh_apt
    need_system $(for name in $(echo "$absent" | tr '[:upper:]' '[:lower:]'); do
      apt-cache pkgnames "r-cran-$name" | grep -Fx "r-cran-$name" || true
    done)
    absent=$(missing_r_packages $absent)
  fi
  [ -n "$absent" ] || return 0
  echo "Installing from CRAN: $absent"
  install_from_cran .build/library $absent
  absent=$(missing_r_packages $absent)
  [ -z "$absent" ] || { echo "These R packages did not install: $absent" >&2; exit 1; }
}

# Installs the toolchain, and the R packages in the given fields of DESCRIPTION.
need_description() {
  need_system r-base-dev libfftw3-dev pkg-config ccache
  need_r $(Rscript -e 'fields <- read.dcf("DESCRIPTION", commandArgs(TRUE))' \
    -e 'cat(sub("[(].*", "", unlist(strsplit(fields, ","))))' Imports LinkingTo "$@")
}

# Builds the package into the library $1, with R CMD INSTALL's options after it.
install_package() {
  library=$1
  shift
  mkdir -p "$library"
  echo "Building lowtensor (a few minutes the first time)"
  R CMD INSTALL --preclean --library="$library" "$@" . > .build/install.log 2>&1 ||
    { cat .build/install.log >&2; exit 1; }
}

# Builds the package into .build/$1 with the Makevars lines on standard input, and uses that build.
install_variant() {
  variant="$root/.build/$1"
  shift
  mkdir -p "$variant"
  cat > "$variant/Makevars"
  R_LIBS="$variant:$R_LIBS"
  export R_MAKEVARS_USER="$variant/Makevars"
  install_package "$variant" "$@"
  unset R_MAKEVARS_USER
}

# Runs the tests whose file names match $1 (default: all) on the installed package.
run_tests() {
  # Without the first variable, callr keeps mclapply() from seeing its children end.
  PROCESSX_NOTIFY_OLD_SIGCHLD=true NOT_CRAN=true Rscript tools/run-tests.R "$@"
}

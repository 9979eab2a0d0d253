# shellcheck shell=bash
# Shared by examples/run, tests/run, tests/lint and .ci/run. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Debian's names. They stand for a set: build, test, lint or coverage.
debian_packages() {
    case $1 in
    build) echo gcc libc6-dev make cmake pkg-config libglib2.0-dev libmariadb-dev libcsv-dev \
        libjansson-dev libyaml-dev zlib1g-dev libpq-dev ;;
    test) echo libcmocka-dev python3-pytest mariadb-server openssl zstd tzdata postgresql chromium \
        chromium-driver python3-selenium dpkg-dev file rpm man-db ;;
    lint) echo clang libclang-rt-dev clang-format clang-tidy shellcheck mypy ;;
    coverage) echo gcovr ;;
    esac
}

# The same for Fedora, and for Enterprise Linux with EPEL.
fedora_packages() {
    case $1 in
    build) echo gcc make cmake pkgconf glib2-devel mariadb-connector-c-devel libcsv-devel \
        jansson-devel libyaml-devel zlib-devel libpq-devel ;;
    test) echo libcmocka-devel python3-pytest mariadb-server openssl zstd postgresql-server chromium \
        chromedriver python3-selenium rpm-build man-db ;;
    lint) echo clang compiler-rt clang-tools-extra ShellCheck python3-mypy ;;
    coverage) echo gcovr ;;
    esac
}

say() {
    printf '\n== %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs what is missing of the named sets, unless SWHY_NO_INSTALL is set.
install_packages() {
    local set package missing=() sudo=()
    [[ -z ${SWHY_NO_INSTALL:-} ]] || return 0
    if ! command -v apt-get >/dev/null; then
        say "There is no apt here. These packages are needed (as Fedora names them):"
        for set; do fedora_packages "$set" >&2; done
        return 0
    fi
    for set; do
        for package in $(debian_packages "$set"); do
            is_installed "$package" || missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "ask root to run: apt-get install --no-install-recommends ${missing[*]}"
        sudo=(sudo)
    fi
    say "Installing with apt: ${missing[*]}"
    "${sudo[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" ||
        die "could not install: ${missing[*]} (SWHY_NO_INSTALL=1 goes on without them)"
}

cpu_count() {
    getconf _NPROCESSORS_ONLN
}

# build FOLDER [CMAKE_OPTION...]
build() {
    local folder=$1
    shift
    say "Building in $folder"
    cmake -S . -B "$folder" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "$@" >/dev/null
    cmake --build "$folder" --parallel "$(cpu_count)"
}

# Every file of the project, less builds, data and hidden folders.
project_files() {
    find . \( -path './build*' -o -path ./examples/out -o -path ./tests/recordings \
        -o -name node_modules -o -name __pycache__ -o \( -type d -name '.?*' ! -name .ci \) \) \
        -prune -o -type f -printf '%P\n' | sort
}

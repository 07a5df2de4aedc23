# Finds or fetches what the scripts beside this one need. They source it.

project=$(cd "$(dirname "$0")/.." && pwd -P)
mkdir -p "${CARGO_TARGET_DIR:-$project/target}"
target=$(cd "${CARGO_TARGET_DIR:-$project/target}" && pwd -P)
export CARGO_TARGET_DIR="$target"
tools=$target/tools

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

rust_has() {
    for wanted in "$@"; do
        [ -d "$(rustc --print target-libdir --target "$wanted" 2>/dev/null)" ] || return 1
    done
}

# Puts a Rust on PATH that has these targets. conda-forge's leaves the user's own toolchain alone.
need_rust() {
    if rust_has "$@"; then
        return
    elif has micromamba; then
        PATH=$tools/rust/bin:$PATH
        rust_has "$@" || fetch_rust "$@"
    elif has rustup; then
        rustup target add "$@" >&2
    else
        fail "this needs Rust with the targets $*. Install rustup or micromamba, which can fetch them"
    fi
}

# It is the oldest release that the project supports, so these builds also show that it still does.
fetch_rust() {
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$project/Cargo.toml").0
    case $(uname -sm) in
        Linux*) own=$(uname -m)-unknown-linux-gnu ;;
        "Darwin arm64") own=aarch64-apple-darwin ;;
        *) own=x86_64-apple-darwin ;;
    esac
    [ -d "$tools/rust/conda-meta" ] && verb=install || verb=create
    # shellcheck disable=SC2046
    micromamba "$verb" -q -y -p "$tools/rust" -c conda-forge --no-deps "rust=$version" \
        $(printf "rust-std-%s=$version\n" "$own" "$@" | sort -u) >&2
    hash -r
}

# need_debian WHAT PACKAGE...
need_debian() {
    what=$1
    shift
    if ! has apt-get || [ "$(id -u)" != 0 ]; then
        fail "this needs $what. On Debian or Ubuntu: sudo apt-get install $*"
    fi
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

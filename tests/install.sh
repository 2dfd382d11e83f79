#!/usr/bin/env bash
# Installs the command line from the last commit and from its packaged crates, and runs each outside the checkout.
set -euo pipefail
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Both installs share their dependencies with the dev build.
export CARGO_TARGET_DIR=$checkout/target
cd "$scratch"

install_and_run() {
    local root=$scratch/$1
    shift
    cargo install --debug --locked --root "$root" "$@"
    (cd "$root" && bin/hushmark demo)
}

install_and_run from-git --git "file://$checkout" hushmark

packages=(hushmark-assets hushmark-engine hushmark)
cargo package --manifest-path "$checkout/Cargo.toml" --no-verify --allow-dirty "${packages[@]/#/--package=}"
version=$(cargo pkgid --manifest-path "$checkout/cli/Cargo.toml" | sed 's/.*[#@]//')
for package in "${packages[@]}"; do
    tar -xf "$CARGO_TARGET_DIR/package/$package-$version.crate"
done
# The unpacked crates stand in for the registry's.
cat >> "hushmark-$version/Cargo.toml" <<END

[patch.crates-io]
hushmark-assets.path = "../hushmark-assets-$version"
hushmark-engine.path = "../hushmark-engine-$version"
END
cargo update --workspace --manifest-path "hushmark-$version/Cargo.toml"
install_and_run from-crates --path "hushmark-$version"

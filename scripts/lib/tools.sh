# shellcheck shell=bash
# Installs the pinned test tools into a cache outside the repository. Each
# need_* function is cheap once its tool is there, and says where the tool is
# in a variable. Source this from the repository's root.

GOLANGCI_LINT_VERSION=v2.15.0
ACTIONLINT_VERSION=v1.7.12
GITLEAKS_VERSION=v8.30.1
UV_VERSION=0.12.21
RUFF_VERSION=0.17.8
MYPY_VERSION=2.5.0
PYTHON_VERSION=3.14
NODE_MAJOR=22
CADDY_VERSION=2.11.2
CORE_VERSION=${HEARTHGATE_CORE_VERSION:-2026.12.2}

CACHE=${HEARTHGATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hearthgate}
mkdir -p "$CACHE"

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }
digest() { cat "$@" | cksum | cut -d' ' -f1; }

# install_once DIR COMMAND... runs COMMAND DIR unless an earlier run finished,
# so an interrupted install starts over instead of being trusted.
install_once() {
  local dir=$1
  shift
  [ -e "$dir/.installed" ] && return
  say "installing ${dir##*/}"
  rm -rf "$dir"
  "$@" "$dir"
  touch "$dir/.installed"
}

from_conda_forge() { micromamba create --quiet --yes --override-channels -c conda-forge "$1" -p "$2" >&2; }

need_go() {
  have go || die "Go is missing: see https://go.dev/doc/install"
  go mod download
}

need_linters() {
  GOLANGCI_LINT=$CACHE/golangci-lint-$GOLANGCI_LINT_VERSION/golangci-lint
  ACTIONLINT=$CACHE/actionlint-$ACTIONLINT_VERSION/actionlint
  install_once "${GOLANGCI_LINT%/*}" from_go "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$GOLANGCI_LINT_VERSION"
  install_once "${ACTIONLINT%/*}" from_go "github.com/rhysd/actionlint/cmd/actionlint@$ACTIONLINT_VERSION"
}
need_gitleaks() {
  GITLEAKS=$CACHE/gitleaks-$GITLEAKS_VERSION/gitleaks
  install_once "${GITLEAKS%/*}" from_go "github.com/zricethezav/gitleaks/v8@$GITLEAKS_VERSION"
}
from_go() { GOBIN=$2 go install "$1"; }

need_uv() {
  export UV_CACHE_DIR=$CACHE/uv-cache UV_PYTHON_INSTALL_DIR=$CACHE/uv-python
  if have uv; then
    UV=uv
    return
  fi
  install_once "$CACHE/uv-$UV_VERSION" install_uv
  UV=$CACHE/uv-$UV_VERSION/bin/uv
}
install_uv() {
  if have micromamba; then
    from_conda_forge "uv=$UV_VERSION" "$1"
  elif have python3 && python3 -m venv "$1"; then
    "$1/bin/pip" install --quiet "uv==$UV_VERSION"
  else
    die "installing Home Assistant needs one of: uv, micromamba, or python3 with venv"
  fi
}

need_python() {
  need_uv
  if have "python$PYTHON_VERSION" && "python$PYTHON_VERSION" -V >/dev/null 2>&1; then
    PYTHON=$(command -v "python$PYTHON_VERSION")
  elif have micromamba; then
    install_once "$CACHE/python-$PYTHON_VERSION" from_conda_forge "python=$PYTHON_VERSION"
    PYTHON=$CACHE/python-$PYTHON_VERSION/bin/python
  else
    PYTHON=$PYTHON_VERSION # uv downloads it
  fi
}

# Home Assistant Core. ruff and mypy share its environment, since mypy needs
# Core's types to check the test integration.
need_core() {
  local pins=e2e/pins/core-$CORE_VERSION.txt
  [ -f "$pins" ] || die "no pins for Core $CORE_VERSION: run scripts/pin-core $CORE_VERSION"
  need_python
  CORE=$CACHE/core-$CORE_VERSION-$(echo "$RUFF_VERSION $MYPY_VERSION" | digest - "$pins")
  install_once "$CORE" install_core "$pins"
  export HEARTHGATE_E2E_PYTHON=$CORE/bin/python
}
install_core() {
  "$UV" venv --quiet --python "$PYTHON" "$2" || die "Home Assistant needs Python $PYTHON_VERSION, and uv could not get it"
  "$UV" pip install --quiet --compile-bytecode --python "$2/bin/python" -r "$1" "ruff==$RUFF_VERSION" "mypy==$MYPY_VERSION"
}

# ha-mcp, a peer in the benchmark.
need_peer() {
  need_python
  PEER=$CACHE/ha-mcp-$(digest e2e/pins/ha-mcp.txt)
  install_once "$PEER" install_peer
}
install_peer() {
  "$UV" venv --quiet --python "$PYTHON" "$1"
  "$UV" pip install --quiet --compile-bytecode --python "$1/bin/python" -r e2e/pins/ha-mcp.txt
}

need_node() {
  have node && have npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge "$NODE_MAJOR" ] && return
  have micromamba || die "the MCP conformance suite needs Node.js $NODE_MAJOR or later (or micromamba, to install it)"
  install_once "$CACHE/node-$NODE_MAJOR" from_conda_forge "nodejs=$NODE_MAJOR"
  PATH=$CACHE/node-$NODE_MAJOR/bin:$PATH
}

need_caddy() {
  if have micromamba; then
    install_once "$CACHE/caddy-$CADDY_VERSION" from_conda_forge "caddy=$CADDY_VERSION"
    PATH=$CACHE/caddy-$CADDY_VERSION/bin:$PATH
  fi
  need_system_tools caddy:caddy
}

# The MCP clients, the conformance suite and workerd.
need_clients() {
  need_node
  need_caddy
  HEARTHGATE_E2E_CLIENTS=$CACHE/clients-$(digest e2e/clients/package-lock.json)
  install_once "$HEARTHGATE_E2E_CLIENTS" install_clients
  export HEARTHGATE_E2E_CLIENTS
}
install_clients() {
  mkdir -p "$1"
  cp e2e/clients/package.json e2e/clients/package-lock.json "$1"
  (cd "$1" && npm ci --silent --ignore-scripts)
}

# need_system_tools COMMAND:PACKAGE... installs the Debian packages of the commands that are missing.
need_system_tools() {
  local pair missing=()
  PATH=$PATH:/usr/sbin:/sbin
  for pair; do have "${pair%:*}" || missing+=("${pair#*:}"); done
  [ ${#missing[@]} != 0 ] || return 0
  [ "$(id -u)" = 0 ] && have apt-get || die "install these packages, or run as root on Debian or Ubuntu: ${missing[*]}"
  say "installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_root() { [ "$(uname)" = Linux ] && [ "$(id -u)" = 0 ] || die "this plays a container, and needs root on Linux: sudo -E env \"PATH=\$PATH\" $0"; }

# What scripts/isolate runs on.
need_namespaces() {
  [ "$(uname)" = Linux ] || return 0
  need_system_tools ip:iproute2 unshare:util-linux
  scripts/isolate true || die "could not make a network namespace: allow unprivileged user namespaces, or run as root"
}

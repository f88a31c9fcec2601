# shellcheck shell=bash
# The real agents, at the versions that the loaders model (about 2 GB), or with NEWEST=1 at their latest.
# Source it after tools.sh.

ORACLES=$TOOLS/oracles${NEWEST:+-newest}
export AGENTS=$ORACLES/node_modules

install_agents() {
  local packages=(
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
    @codingame/monaco-vscode-api@41.0.0 @github/copilot@1.0.102 opencode-ai@1.19.5 cline@3.0.76
    @qwen-code/qwen-code@0.24.4 @earendil-works/pi-coding-agent@1.10.0
  )
  if [ -n "${NEWEST:-}" ]; then
    packages=("${packages[@]%@*}")
    packages=("${packages[@]/%/@latest}")
  fi
  # Under an older Node.js, npm picks old releases without a word.
  PATH=$(conda_tool nodejs 22)/bin:$PATH
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$ORACLES" "${packages[@]}" >&2
  npm ls --prefix "$ORACLES" >&2 || true
}

# offline COMMAND...: runs it in a network namespace that has only loopback.
offline() {
  system_tool ip iproute2
  local flags=-n
  [ "$(id -u)" = 0 ] || flags=-rn
  unshare $flags sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

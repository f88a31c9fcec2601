# shellcheck shell=bash
# The real agents, at the versions that the loaders model (about 800 MB). Source it after tools.sh.

export AGENTS=$TOOLS/oracles/node_modules

install_agents() {
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$TOOLS/oracles" \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
    @codingame/monaco-vscode-api@41.0.0 >&2
}

# offline COMMAND...: runs it in a network namespace that has only loopback.
offline() {
  system_tool ip iproute2
  local flags=-n
  [ "$(id -u)" = 0 ] || flags=-rn
  unshare $flags sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# The agents change every month. This compares our answers with their newest releases.
name: Newest agents

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        tool: [claude, codex, gemini, copilot, copilot-cli, opencode, cline, qwen, pi]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow a network namespace without root
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare, on fresh seeds, and shrink the first disagreement
        run: SEED=$((GITHUB_RUN_NUMBER * 1000)) tests/differential/run "$TOOL"
        env:
          NEWEST: 1
          CHAINS: 100
          TOOL: ${{ matrix.tool }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: disagreements-${{ matrix.tool }}
          path: /tmp/differential-*
          include-hidden-files: true

  hooks-and-transcripts:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow a network namespace without root
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: tests/agents/run
        env:
          NEWEST: 1

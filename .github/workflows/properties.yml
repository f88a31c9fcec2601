# The property tests use one fixed seed in CI. This runs them on a new one each week.
name: Properties

on:
  schedule:
    - cron: "47 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  random-seed:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Test with the run's id as the seed
        run: PROPTEST_RNG_SEED=$GITHUB_RUN_ID cargo test --locked --lib

# Save as .github/workflows/benchmarks.yml. Pull requests run the gate, and main its history.
name: Benchmarks

on:
  pull_request:
    # The gate's baseline is origin/main.
    branches: [main]
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  benchmarks:
    runs-on: ubuntu-latest
    env:
      CONFIG: ${{ github.event_name == 'pull_request' && 'gate-c.yaml' || 'history.yaml' }}
    steps:
      - uses: actions/checkout@v4
        with:
          # Every commit, branch and tag. By default there is one commit only.
          fetch-depth: 0
          submodules: recursive
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository's variable BENCHSWEEP to a wheel, or to git+ and the address of a clone.
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.BENCHSWEEP }}
      # A cache is never overwritten, so each run restores the latest store and saves a new one.
      - uses: actions/cache/restore@v4
        with:
          path: results/raw
          key: benchsweep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: benchsweep-
      - name: Measure
        run: benchsweep run "$CONFIG"
      - name: Show the result
        if: always() && hashFiles('results/report.md') != ''
        run: cat results/report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: results/raw
          key: benchsweep-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: results/report.html

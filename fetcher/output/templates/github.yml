# Save as .github/workflows/$program-daily.yml, and set the repository variable FRESHNESS_SOURCE
# to where pip gets Freshness, such as git+https://git.example/tools/freshness@main.
name: $program daily
on:
  schedule:
    - cron: "0 $hour * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: freshness-ledger
jobs:
  daily:
    runs-on: ubuntu-latest
    timeout-minutes: $minutes
    steps:
      - uses: actions/checkout@v5
      - run: pipx install "${FRESHNESS_SOURCE:?set this repository variable}"
        env:
          FRESHNESS_SOURCE: ${{ vars.FRESHNESS_SOURCE }}
      - uses: actions/cache/restore@v5
        with:
          path: .freshness
          key: freshness-ledger-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: freshness-ledger-
      - run: $command --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/cache/save@v5
        with:
          path: .freshness
          key: freshness-ledger-${{ github.run_id }}-${{ github.run_attempt }}

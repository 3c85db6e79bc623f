name: Freshness
description: Tell what a repository relies on that has gone stale, and keep the ledger between runs.
inputs:
  command:
    description: The command to run, without --format. It is split at spaces, and no shell reads it.
    default: freshness check
  working-directory:
    description: The project's folder.
    default: .
  keep-ledger:
    description: Restore the ledger and the HTTP cache from the Actions cache, and save them there afterwards.
    default: "true"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - id: install
      name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Only the two commands go on the PATH, so later steps keep their own Python. In a container
      # this one lies elsewhere than it was built for, and has to be told where its libpython is.
      run: |
        home="$RUNNER_TEMP/freshness"
        libraries="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$home/venv"
        "$home/venv/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        mkdir -p "$home/bin"
        for name in freshness scores; do
          printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
            "$LD_LIBRARY_PATH" "$home/venv/bin/$name" > "$home/bin/$name"
          chmod +x "$home/bin/$name"
        done
        echo "$home/bin" >> "$GITHUB_PATH"
    - id: ledger
      name: Find the ledger
      if: inputs.keep-ledger == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # A cache entry never changes, so each run saves under a new key. It is found only by the very
      # text of its path, so every way to spell the folder has to give the same one.
      run: |
        path="$(pwd -P)/.freshness"
        workspace="$(cd "$GITHUB_WORKSPACE" && pwd -P)"
        {
          echo "key=freshness-ledger-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM"
          echo "path=${path#"$workspace"/}"
          if [ ! -e .freshness/ledger.sqlite ]; then echo "restore=true"; fi
        } >> "$GITHUB_OUTPUT"
    - if: steps.ledger.outputs.restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.ledger.outputs.path }}
        key: ${{ steps.ledger.outputs.key }}
        restore-keys: freshness-ledger-
    # Earlier releases saved under the path as it was typed, such as ./.freshness. That cache is
    # restored over the one above, which is then merged back in. A file notes that it was done.
    - id: export
      name: Set the ledger aside
      if: steps.ledger.outputs.restore
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        IS_RESPELT: ${{ steps.ledger.outputs.path != format('{0}/.freshness', inputs.working-directory) }}
      run: |
        if [ "$IS_RESPELT" = true ] && [ ! -e .freshness/caches-merged ]; then
          : > "$RUNNER_TEMP/freshness-ledger.jsonl"
          if [ -e .freshness/ledger.sqlite ]; then
            freshness ledger export --output "$RUNNER_TEMP/freshness-ledger.jsonl"
          fi
          echo "merge=true" >> "$GITHUB_OUTPUT"
        fi
    - if: steps.export.outputs.merge
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.working-directory }}/.freshness
        key: ${{ steps.ledger.outputs.key }}
        restore-keys: freshness-ledger-
    - id: merge
      name: Merge the ledgers
      if: steps.export.outputs.merge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if [ -s "$RUNNER_TEMP/freshness-ledger.jsonl" ]; then
          freshness ledger import "$RUNNER_TEMP/freshness-ledger.jsonl"
        fi
        if [ -d .freshness ]; then touch .freshness/caches-merged; fi
    # It is far larger than the ledger, so it is saved apart, and once a day for each command.
    - id: http
      name: Find the HTTP cache
      if: inputs.keep-ledger == 'true'
      shell: bash
      env:
        USED_BY: ${{ steps.ledger.outputs.path }} ${{ inputs.command }}
      run: |
        read -r user _ <<< "$(cksum <<< "$USED_BY")"
        {
          echo "path=$RUNNER_TEMP/freshness-http"
          echo "key=freshness-http-$user-$(date -u +%F)"
          echo "earlier=freshness-http-$user-"
        } >> "$GITHUB_OUTPUT"
    - id: http-restore
      if: steps.http.outputs.path
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.http.outputs.path }}
        key: ${{ steps.http.outputs.key }}
        restore-keys: |
          ${{ steps.http.outputs.earlier }}
          freshness-http-
    - id: run
      name: Run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        RESTORE: ${{ steps.ledger.outputs.restore }}
        HTTP_CACHE: ${{ steps.http.outputs.path }}
      run: |
        if [ -n "$HTTP_CACHE" ]; then export FRESHNESS_CACHE_DIR="$HTTP_CACHE"; fi
        if [ -n "$RESTORE" ] && [ ! -e .freshness/ledger.sqlite ]; then
          echo "::notice::The cache holds no ledger, so this run starts one, with no history."
        fi
        read -ra words <<< "${COMMAND//$'\n'/ }"
        code=0
        "${words[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || code=$?
        case $code in
          0) ;;
          1) echo "::error::Freshness has findings; see the job summary." ;;
          3) echo "::error::Freshness could not tell everything; see the job summary." ;;
          *) echo "**Freshness did not finish** (exit $code); see the log." >> "$GITHUB_STEP_SUMMARY" ;;
        esac
        exit $code
    # Findings fail the step above, and are the very thing to keep.
    - if: always() && inputs.keep-ledger == 'true' && steps.run.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.ledger.outputs.path }}
        key: ${{ steps.ledger.outputs.key }}
    - if: always() && steps.http.outputs.path && steps.run.outcome != 'skipped' && steps.http-restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.http.outputs.path }}
        key: ${{ steps.http.outputs.key }}

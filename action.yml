name: stilltrue
description: Fail a change that makes a coding agent's notes about the repository untrue.
branding:
  icon: check-circle
  color: green

inputs:
  path:
    description: The checkout, or one memory file in it.
    default: .
  since:
    description: >-
      Report only what was broken or written after this revision. By default that is a pull request's base, and
      on other events everything is reported. `none` reports everything.
    default: ""
  strict:
    description: Fail on a warning too.
    default: "false"
  skip:
    description: Kinds of reference to leave out, with commas between them.
    default: ""
  sarif:
    description: Also write the findings to this file, for code scanning.
    default: ""
  python:
    description: The Python to install it with, 3.11 or later.
    default: python3

runs:
  using: composite
  steps:
    - name: Install stilltrue
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/stilltrue"
        "$RUNNER_TEMP/stilltrue/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check the memory files
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        STRICT: ${{ inputs.strict }}
        SKIP: ${{ inputs.skip }}
        SARIF: ${{ inputs.sarif }}
      run: |
        folder=$TARGET
        [ -d "$folder" ] || folder=$(dirname "$TARGET")
        # The evidence is in the history, which a checkout leaves out by default.
        if [ "$(git -C "$folder" rev-parse --is-shallow-repository)" = true ]; then
          git -C "$folder" fetch --quiet --no-tags --unshallow origin "$(git -C "$folder" rev-parse HEAD)"
        fi
        if [ -z "$SINCE" ] && [ -n "${GITHUB_BASE_REF:-}" ]; then
          SINCE=origin/$GITHUB_BASE_REF
          git -C "$folder" rev-parse --quiet --verify "$SINCE" >/dev/null ||
            git -C "$folder" fetch --quiet --no-tags origin "+refs/heads/$GITHUB_BASE_REF:refs/remotes/$SINCE"
        fi

        check=("$RUNNER_TEMP/stilltrue/bin/stilltrue" check)
        if [ "${SINCE:-none}" != none ]; then check+=(--since "$SINCE"); fi
        if [ "$STRICT" = true ]; then check+=(--strict); fi
        if [ -n "$SKIP" ]; then check+=(--skip "$SKIP"); fi
        export XDG_DATA_HOME=$RUNNER_TEMP/stilltrue/data XDG_STATE_HOME=$RUNNER_TEMP/stilltrue/state
        if [ -n "$SARIF" ]; then "${check[@]}" --format sarif -- "$TARGET" >"$SARIF" || [ $? = 1 ]; fi
        "${check[@]}" --format github -- "$TARGET"

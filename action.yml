name: vlm-conform
description: Test a vision-language-model server, and fail on what its baseline does not excuse.
branding: {icon: eye, color: blue}

inputs:
  endpoint:
    description: The server to test. It may come from vlm-conform.toml, as may any other option.
  model:
    description: The model to ask for. By default, the only one served.
  api-key:
    description: Sent as a bearer token.
  suite:
    description: smoke, standard or full.
  keyword:
    description: Run the cases whose id matches this pytest expression.
  launch:
    description: A command that starts the server, and starts it again after a crash.
  stop:
    description: A command that stops what `launch` started.
  wait:
    description: Seconds to wait for the server to come up.
  baseline:
    description: A file of known failures, which do not gate.
  strict:
    description: Gate on recommended and optional cases too.
  destructive:
    description: Run the cases made to crash or exhaust a server. Turn it off for a shared one.
    default: "true"
  shard:
    description: Run only part I of N, as in 2/3.
  merge:
    description: Test no server, and merge the report folders of shards that lie in this folder.
  report-dir:
    description: Where the reports go.
    default: reports

outputs:
  exit-code:
    description: 0 the gate passed, 1 it failed, 2 bad options or files, 3 nothing could be judged.
    value: ${{ steps.conform.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        # The job's own Python may be the server's.
        update-environment: false

    - name: Install vlm-conform
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/vlm-conform"
        "$RUNNER_TEMP/vlm-conform/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[video]"

    - id: conform
      name: Run vlm-conform
      shell: bash
      # Inputs reach the script as variables, so that no input can act as shell code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SHARDS: ${{ inputs.merge }}
        OPTION_ENDPOINT: ${{ inputs.endpoint }}
        OPTION_MODEL: ${{ inputs.model }}
        OPTION_API_KEY: ${{ inputs.api-key }}
        OPTION_SUITE: ${{ inputs.suite }}
        OPTION_KEYWORD: ${{ inputs.keyword }}
        OPTION_LAUNCH: ${{ inputs.launch }}
        OPTION_STOP: ${{ inputs.stop }}
        OPTION_WAIT: ${{ inputs.wait }}
        OPTION_BASELINE: ${{ inputs.baseline }}
        OPTION_STRICT: ${{ inputs.strict }}
        OPTION_DESTRUCTIVE: ${{ inputs.destructive }}
        OPTION_SHARD: ${{ inputs.shard }}
        OPTION_REPORT_DIR: ${{ inputs.report-dir }}
      run: |
        # Last in the path: a self-hosted runner's Python needs it, and the server keeps its own.
        export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${PYTHON%/bin/*}/lib"
        # An input that is left out does not hide a VLM_CONFORM_ variable of the job.
        for name in "${!OPTION_@}"; do
          if [ -n "${!name}" ]; then export "VLM_CONFORM_${name#OPTION_}=${!name}"; fi
        done
        command=("$RUNNER_TEMP/vlm-conform/bin/vlm-conform")
        if [ -n "$SHARDS" ]; then command+=(merge -- "$SHARDS"/*/); fi
        code=0
        "${command[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"

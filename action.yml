name: rocready
description: Keep a CUDA or PyTorch project working on AMD GPUs (ROCm), with no AMD GPU
branding:
  icon: cpu
  color: red

inputs:
  path:
    description: The folder to scan.
    default: .
  target:
    description: GPUs, by gfx name or product, with commas. Empty takes the project's settings, or gfx942.
    default: ""
  fail-on:
    description: Fail on a finding of this verdict or worse (blocker, risk, mechanical, problem). Empty takes the project's settings.
    default: risk
  since:
    description: Count only findings that are new since this revision. `auto` is the base of the pull request or push; `none` counts all.
    default: auto
  baseline:
    description: Count only findings that are not in this JSON report. Takes the place of `since`.
    default: ""
  sarif:
    description: Write SARIF to this file.
    default: ""
  arguments:
    description: More arguments for `rocready scan`, one on each line.
    default: ""
  skips:
    description: Fail when the change turns more tests off on ROCm than it turns back on. `false` leaves that out.
    default: "true"
  tests:
    description: A command that builds the project and runs its tests, such as `pytest`. It runs on a ported copy, on the mock GPU.
    default: ""
  toolchain:
    description: The parts of `rocready toolchain install` that `tests` needs, such as `python libraries`. `none` installs nothing.
    default: python
  program:
    description: A rocready program that is installed already. Empty builds this revision of it, and caches the build.
    default: ""

outputs:
  score:
    description: The score, from 0 to 100; empty where the status is unknown.
    value: ${{ steps.scan.outputs.score }}
  status:
    description: One of ready, mostly-ready, needs-porting, not-safe, not-ready and unknown.
    value: ${{ steps.scan.outputs.status }}
  markdown:
    description: The path of the report in Markdown, which fits a pull request comment.
    value: ${{ steps.scan.outputs.markdown }}
  json:
    description: The path of the report in JSON.
    value: ${{ steps.scan.outputs.json }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" key'
    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/rocready
        key: rocready-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
    # Saved before any gate can fail the job.
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/rocready
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: scan
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" scan'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PROGRAM: ${{ inputs.program }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
    - if: ${{ !cancelled() && inputs.skips == 'true' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" skips'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_PROGRAM: ${{ inputs.program }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
    - if: ${{ !cancelled() && inputs.tests != '' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" tests'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_TESTS: ${{ inputs.tests }}
        INPUT_TOOLCHAIN: ${{ inputs.toolchain }}
        INPUT_PROGRAM: ${{ inputs.program }}

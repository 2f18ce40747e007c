name: reportgen
description: Build a classifier's report, review it in the pull request, and gate on its rules

inputs:
  config:
    description: The TOML file of settings
    default: reportgen.toml
  data:
    description: The predictions, in place of those that the settings name
    default: ""
  baseline:
    description: A saved report or an archive, for the no_worse rules
    default: ""
  name:
    description: Names the artifact and marks the comment. Each report of a pull request needs its own
    default: model-report
  comment:
    description: Whether to keep a comment in the pull request, true or false
    default: "true"
  token:
    description: Writes the comment
    default: ${{ github.token }}
  python-version:
    description: The Python that reportgen runs on. The job's own is left as it is
    default: "3.12"

outputs:
  outcome:
    description: pass, fail, inconclusive, or error if there is no report
    value: ${{ steps.build.outputs.outcome }}
  folder:
    description: The folder of report.html, report.json and report.md
    value: ${{ steps.build.outputs.folder }}

# Values reach a shell only through its environment, where they can't become commands.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install reportgen
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/reportgen-venv"
        "$RUNNER_TEMP/reportgen-venv/bin/pip" install --quiet --no-compile "$GITHUB_ACTION_PATH"

    # From here on each step runs whatever failed, so that no comment goes on saying "Passed".
    - name: Build the report
      id: build
      if: ${{ !cancelled() }}
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        DATA: ${{ inputs.data }}
        BASELINE: ${{ inputs.baseline }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"

    - name: Upload the report
      id: upload
      if: ${{ !cancelled() && steps.build.outputs.outcome != 'error' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.build.outputs.folder }}
        if-no-files-found: error

    - name: Write the job's summary and the comment
      if: ${{ !cancelled() }}
      shell: bash
      env:
        FOLDER: ${{ steps.build.outputs.folder }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
        NAME: ${{ inputs.name }}
        COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/publish.sh"

    - name: End with the gate's verdict
      if: ${{ !cancelled() }}
      shell: bash
      env:
        CODE: ${{ steps.build.outputs.code }}
      run: exit "${CODE:-4}"

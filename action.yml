# Judges a pull request, merges the evidence of a matrix, or decides from a stored report.
# docs/ci.md has whole workflows.
name: verdiff
description: Tell whether the project's own tests prove a change
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: The commit to compare with. By default, the pull request's target or the commit before a push.
    default: ""
  test-cmd:
    description: The command that runs the whole suite. By default, it is found from the project.
    default: ""
  level:
    description: statement, branch, compared or asserted.
    default: ""
  args:
    description: More arguments for verdiff, one on each line. No shell reads them.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  evidence-out:
    description: On a shard of a matrix, the file to write its evidence to. The step then passes on any verdict.
    default: ""
  merge:
    description: A folder of evidence files to give one verdict from, instead of running the suite.
    default: ""
  defer:
    description: With true, the step passes on any verdict, and leaves the decision to a later job.
    default: "false"
  decide:
    description: A report.json of this run to decide from, with the present reviews, instead of running the suite.
    default: ""
  rerun:
    description: After a review or a comment, the name of the deciding job to start again. The step does nothing else.
    default: ""
  token:
    description: Reads the reviews and writes the comment. If it is empty, neither is done.
    default: ${{ github.token }}
  comment:
    description: With false, no comment is kept on the pull request.
    default: "true"
  keep-evidence:
    description: With false, no run is kept in the workflow's cache for the next job to use as its base.
    default: "true"
  sha256:
    description: The digest that the release's archive must have. By default, the one that the release lists.
    default: ""

outputs:
  verdict:
    description: SAFE, UNSAFE or UNPROVEN.
    value: ${{ steps.judge.outputs.verdict }}
  reports:
    description: The folder that holds report.json, report.md, report.html and report.sarif.
    value: ${{ steps.judge.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Start the deciding job again
      if: inputs.rerun != ''
      shell: bash
      env:
        VERDIFF_RERUN: ${{ inputs.rerun }}
        VERDIFF_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" rerun'
    - name: Look for verdiff
      if: inputs.rerun == ''
      id: find
      shell: bash
      env:
        VERDIFF_REPOSITORY: ${{ github.action_repository }}
        VERDIFF_REF: ${{ github.action_ref }}
        VERDIFF_SHA256: ${{ inputs.sha256 }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" find'
    - name: Restore the build
      if: steps.find.outputs.build-key != ''
      id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.tool_cache }}/verdiff
        key: ${{ steps.find.outputs.build-key }}
    - name: Build verdiff
      if: steps.find.outputs.build-key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" build'
    # This comes before the verdict, since a job that fails would save nothing at its end.
    - name: Keep the build
      if: steps.find.outputs.build-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.tool_cache }}/verdiff
        key: ${{ steps.find.outputs.build-key }}
    - name: Set up the sandbox
      if: >-
        inputs.merge == '' && inputs.decide == '' && inputs.rerun == ''
        && runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" sandbox'
    - name: Read the reviews
      if: inputs.token != '' && inputs.rerun == '' && inputs.evidence-out == '' && inputs.defer != 'true'
      id: reviews
      shell: bash
      env:
        VERDIFF_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" reviews'
    - name: Name the kept evidence
      if: >-
        inputs.keep-evidence != 'false' && inputs.merge == '' && inputs.decide == '' && inputs.rerun == ''
      id: evidence
      shell: bash
      env:
        VERDIFF_JOB: >-
          ${{ github.job }} ${{ toJSON(matrix) }} ${{ inputs.working-directory }} ${{ inputs.test-cmd }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" evidence'
    - name: Restore the evidence of earlier jobs
      if: steps.evidence.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.evidence.outputs.files }}
        key: ${{ steps.evidence.outputs.key }}
        restore-keys: ${{ steps.evidence.outputs.earlier-keys }}
    # This step runs the suite, so it is never given the token.
    - name: Judge the change
      if: inputs.rerun == ''
      id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel as variables, so that none is ever read as script.
      env:
        VERDIFF_BASE: >-
          ${{ inputs.base || (github.base_ref && format('origin/{0}', github.base_ref))
          || github.event.merge_group.base_sha || github.event.before }}
        VERDIFF_TEST_CMD: ${{ inputs.test-cmd }}
        VERDIFF_LEVEL: ${{ inputs.level }}
        VERDIFF_ARGS: ${{ inputs.args }}
        VERDIFF_EVIDENCE_OUT: ${{ inputs.evidence-out }}
        VERDIFF_MERGE: ${{ inputs.merge }}
        VERDIFF_DEFER: ${{ inputs.defer == 'true' }}
        VERDIFF_DECIDE: ${{ inputs.decide }}
        VERDIFF_REVIEWS: ${{ steps.reviews.outputs.options }}
        VERDIFF_CACHE: ${{ steps.evidence.outputs.folder }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" judge'
    - name: Keep the evidence, whatever the verdict
      if: "!cancelled() && steps.evidence.outputs.key != '' && steps.judge.outputs.reports != ''"
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.evidence.outputs.files }}
        key: ${{ steps.evidence.outputs.key }}
    - name: Keep the comment up to date
      if: >-
        !cancelled() && inputs.comment != 'false' && github.event.pull_request
        && steps.reviews.outputs.options != '' && steps.judge.outputs.reports != ''
      shell: bash
      env:
        VERDIFF_REPORTS: ${{ steps.judge.outputs.reports }}
        VERDIFF_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" comment'

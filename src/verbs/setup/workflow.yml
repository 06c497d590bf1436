# Written by `ducks setup --actions`. Run that again after an upgrade: it changes only the version below.
name: ducks
# `execute --runner actions` finds its workers' runs by this name.
run-name: ${{ inputs.worker && format('ducks worker {0} on {1}', inputs.worker, inputs.number) || '' }}

# No concurrency group, which would drop a waiting command. Commands on one pipeline take turns by themselves.
on:
  issue_comment:
    types: [created]
  # Unlike pull_request, this runs the workflow as it is on your default branch.
  pull_request_target:
    types: [closed, ready_for_review]
  workflow_dispatch:
    inputs:
      command:
        description: What you would write after /ducks, such as "execute turns=80"
        required: true
      number:
        description: The issue or pull request
        required: true
      worker:
        description: Leave this empty. It is set by execute --runner actions
        required: false

permissions: {}

jobs:
  ducks:
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.comment.user.type == 'User' &&
        (startsWith(github.event.comment.body, '/') || startsWith(github.event.comment.body, ' /'))) ||
      (github.event.action == 'ready_for_review' &&
        github.event.pull_request.head.repo.full_name == github.repository &&
        (startsWith(github.head_ref, 'feature/') || startsWith(github.head_ref, 'fix/'))) ||
      (github.event.pull_request.merged &&
        (startsWith(github.base_ref, 'feature/') || startsWith(github.base_ref, 'fix/')))
    runs-on: ubuntu-latest
    permissions:
      actions: write # start and follow workers, read the logs of failed checks
      checks: read
      statuses: read
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      # Add here the steps that install your project's toolchain.
      - uses: OWNER/REPO@REF # ducks VERSION
        env:
          DUCKS_PROVIDER: ${{ vars.DUCKS_PROVIDER }}
          DUCKS_MODEL: ${{ vars.DUCKS_MODEL }}
          DUCKS_BASE_URL: ${{ vars.DUCKS_BASE_URL }}
          DUCKS_API_KEY: ${{ secrets.DUCKS_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}

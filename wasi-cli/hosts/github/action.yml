name: allot check
description: Checks a change to a site's job rules, and reports its new findings, its tests and the jobs that it affects.

inputs:
  site:
    description: The site file, from the repository's root.
    default: allot.yml
  against:
    description: The revision to compare with. By default a pull request's base, or the commit before a push.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  comment:
    description: "Whether to keep the report in a comment on the pull request. That takes `pull-requests: write`."
    default: "false"
  wheel:
    description: The path or URL of the wheel to install. By default, that of the release whose tag the Action is used at.
    default: ""
  token:
    description: The token that fetches the release and writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        ALLOT_WHEEL: ${{ inputs.wheel }}
        ALLOT_REPOSITORY: ${{ github.action_repository }}
        ALLOT_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.token }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/check.sh"'
      # Inputs reach the script as variables, so that none is ever read as code.
      env:
        ALLOT_SITE: ${{ inputs.site }}
        ALLOT_AGAINST: ${{ inputs.against }}
        ALLOT_COMMENT_ON: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GH_TOKEN: ${{ inputs.token }}

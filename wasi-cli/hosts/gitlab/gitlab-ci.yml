# Add this to .gitlab-ci.yml. Set ALLOT_REPOSITORY and ALLOT_COMMIT to your copy of allot.
allot-check:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  cache:
    key: allot-$ALLOT_COMMIT
    paths: [.allot]
  before_script:
    - export PATH="$PWD/.allot/bin:$PATH"
    - command -v allot || cargo install --locked --root .allot --git "$ALLOT_REPOSITORY" --rev "$ALLOT_COMMIT" allot-cli
  script:
    - allot check --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown > allot-check.md || [ $? -eq 1 ]
    - allot check --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  artifacts:
    when: always
    expose_as: allot check
    paths: [allot-check.md]

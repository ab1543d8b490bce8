# Add this to .gitlab-ci.yml. Set ALLOT_WHEEL to the path or URL of a wheel of allot.
allot-check:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - command -v allot || pip install "$ALLOT_WHEEL"
  script:
    - allot check --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown > allot-check.md || [ $? -eq 1 ]
    - allot check --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  artifacts:
    when: always
    expose_as: allot check
    paths: [allot-check.md]

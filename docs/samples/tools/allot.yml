version: 1
rules: [rules.yml]
tools: [site/]
tests: [tests.yml]

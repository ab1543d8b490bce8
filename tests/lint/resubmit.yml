tools:
  fold$:
    mem: 8
    context: {tries: 3, kind: memory}
    resubmit:
      right:
        condition: (any_failure or unknown_error) and attempt <= min({tries}, 5) and {mem} < 64
        delay: attempt * 30
      made_of_parts:
        condition: "{kind}_limit_reached"
        delay: 60
      misspelt:
        condition: memory_limit_exceeded  # expect: resubmit-expression
        delay: attempts * 30  # expect: resubmit-expression
      rules_own:
        condition: attempt <= tries and {mem} < 64  # expect: resubmit-expression
        delay: 30s  # expect: resubmit-expression
      another_language:
        condition: any_failure && attempt < {tries}  # expect: resubmit-expression

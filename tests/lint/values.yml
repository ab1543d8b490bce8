tools:
  conditions$:
    rules:
      - {if: input_size > 2 * 1024**3, mem: 1}  # expect: constant-condition
      - {if: input_size < 1 and input_size > 5, cores: 1}  # expect: constant-condition
      - {if: tool.version == '1' or '2', mem: 1}  # expect: constant-condition
      - {if: "user and 'staff' in user.all_roles()", mem: 1}  # expect: constant-condition
      - {if: "user == 'ann@example.org'", mem: 1}  # expect: constant-condition
      - {if: tool.version >= '1.9', mem: 1}  # expect: version-test
      - {if: "{input_size > 5}", mem: 1}  # expect: wrong-result
      - {if: "input_size > 5,", mem: 1}  # expect: wrong-result
  comma$:
    mem: 3,8  # expect: wrong-result
  sizes$:
    mem: 32
    rules:
      - {if: input_size < 1, mem: 2}
      - {if: 1 < input_size < 5, mem: 8}  # expect: size-gap
  templates$:
    cores: 2
    mem: cores * 3.8
    env:
      THREADS: cores  # expect: missing-braces
      OPTIONS: --threads=$cores  # expect: missing-braces
      SLOTS: "{{cores}}"  # expect: missing-braces
      HEAP: -Xmx{mem}g  # expect: fractional-amount
      SMALL_HEAP: -Xmx{int(mem)}m  # expect: memory-unit
      FINE_HEAP: -Xmx{round(mem * 0.9 * 1024)}m
      TOOL_MEMORY_MB: "{int(mem)}"  # expect: memory-unit
      OMP_NUM_THREADS: "{cores / 2}"  # expect: fractional-amount
      PATTERN: '(a)\1'  # expect: backslash-escape
      DIGITS: '\d+'
      SEARCH: ${PATH}:/opt/${{NAME}}  # expect: shell-braces
    params:
      partition: mem
      native_specification: --cpu-bind=cores --mem={int(mem * 1024)}G  # expect: memory-unit

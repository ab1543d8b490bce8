default_inherits: base  # expect: unknown-key
tools:
  align$:
    threads: 8  # expect: unknown-key
    mem: 16000  # expect: memory-unit
    require: [scratch]  # expect: unknown-key
    TMPDIR: /scratch  # expect: unknown-key
    env:
      - {name: singularity_enabled, value: "true"}  # expect: misplaced-setting
      - {name: A, val: b}  # expect: unknown-key
    params:
      singularity_enable: true  # expect: misspelt-param
      docker-volumes: $defaults  # expect: misspelt-param
      Request_Memory: 4G
      site_specific: 1
      scheduling: {require: [scratch]}  # expect: misplaced-setting
    resubmit:
      again: {conditon: memory_limit_reached, destination: large}  # expect: unknown-key
  sort$:
    rules:
      - if: input_size > 2  # expect: ineffective-key
      - {id: same, if: input_size > 3, mem: 8}
      - {id: same, if: input_size > 4, mem: 9}  # expect: duplicate-rule-id
  .*/repos/*/fold/fold/.*: {mem: 1}  # expect: glob-pattern
  .*/repos/acme/fold/fold/1.[23]+galaxy0: {mem: 1}  # expect: unescaped-plus
  .*/repos/acme/fold/fold/[0-9]+\..+: {mem: 1}
  https://shed.example.org/repos/acme/cut/cut/.*: {mem: 1}  # expect: dead-pattern
  shed.example.org/repos/acme/trim/trim$: {mem: 1}  # expect: dead-pattern
  merge^: {mem: 1}  # expect: dead-pattern
  shed.example.org/repos/acme/map/map: {mem: 1}  # expect: prefix-match
  shed.example.org/repos/acme/map/map_long/.*: {mem: 2}
users:
  ann+lab@example.org$: {max_mem: 4}  # expect: unescaped-plus

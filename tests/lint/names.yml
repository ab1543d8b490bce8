global:
  context: {limit: 10}
tools:
  late$:
    cores: mem / 4  # expect: undefined-name
    mem: 16
  names$:
    cores: 2
    mem: cores * limit
    rules:
      - if: re.match('a', tool.id)  # expect: undefined-name
        mem: 1
      - if: input_size > limitt  # expect: undefined-name
        mem: 1
      - if: |
          if input_size > 3:
              large = True
          large  # expect: undefined-name
        mem: 1
      - if: |
          if input_size > 3:
              large = True
          else:
              large = False
          total = 0
          for item in job.input_datasets:
              total += 1
          def more(): return total > later
          later = 2
          large and more() and [n for n in range(2) if n] and 'queue' in locals()
        mem: 1
      - if: (share := input_size / 2) > 1
        execute: entity.mem = share  # expect: undefined-name
      - if: tool.verison == '1'  # expect: unknown-attribute
        mem: 1
      - if: user and any(role.title == 'a' for role in user.all_roles())  # expect: unknown-attribute
        mem: 1
      - if: input_size > 7
        execute: |
          from tpv.core.entities import TagSetManager  # expect: unknown-attribute
      - if: input_size > 8
        execute: entity.gpu = 1  # expect: unknown-attribute
      - if: input_size > 9
        execute: entity.tpv_tags.add_tag_override('scheduling', 3, 'a')  # expect: wrong-arguments
      - if: helpers.tool_version_gte(tool, 2.1)  # expect: wrong-arguments
        mem: 1
      - if: helpers.job_args_match(app, job, dict(a=1))  # expect: wrong-arguments
        mem: 1
      - if: helpers.tag_values_match(entity, 'scratch')  # expect: wrong-arguments
        mem: 1
      - if: input_size > 11
        execute: gpus = 1  # expect: lost-assignment
      - if: large = input_size > 12  # expect: code-syntax
        mem: 1
      - if: input_size > 13
        fail: Too large for '{tool.id}'  # expect: code-syntax

tools:
  open$:
    params:
      owner: "{user.username}"  # expect: may-be-none
      safe: "{user.username if user else 'nobody'}"
    rules:
      - {if: user is None and user.id, mem: 1}  # expect: may-be-none
      - {if: job.user.email == 'a', mem: 1}  # expect: may-be-none
      - {if: not user or user.email == 'a', mem: 1}
      - {if: user is not None, execute: log.info(user.email)}
      - {if: input_size > 1 or user, execute: log.info(user.email)}  # expect: may-be-none
      - if: |
          known = user is not None
          result = False
          if known:
              result = user.id > 5
          try:
              user.email
          except AttributeError:
              pass
          result
        params: {id: "{user.id}"}
      - {if: job.history and job.history.tags, mem: 1}
      - {if: job.history.name == 'a', mem: 1}  # expect: may-be-none
  closed$:
    params: {owner: "{user.username}"}
    rules:
      - {if: not user, fail: Sign in}
      - {if: user.id > 1, mem: 1}
roles:
  staff$:
    params: {owner: "{user.username}"}

# Sizes that many sites could share. It knows nothing of any site's destinations.
global:
  default_inherits: _default

tools:
  _default:
    abstract: true
    cores: 1
    mem: cores * 4

  mapper:
    cores: 8
    env:
      MAPPER_THREADS: "{cores}"

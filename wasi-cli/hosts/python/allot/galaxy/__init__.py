"""The Galaxy adapter. In job_conf.yml, set ``rules_module: allot.galaxy`` in place of ``tpv.rules``."""

# For each condition, the probe jobs must include one that meets it and one that does not.
# The context has `limit: 7`, `first_version: 2.4+galaxy1` and `models: [GNN, RNN]`.
- python: input_size >= 0.015
  rhai: input_size >= 0.015
- python: 5 < input_size <= 5.5
  rhai: 5 < input_size && input_size <= 5.5
- python: input_size == limit
  rhai: input_size == limit
- python: 3000 < input_size * 1024 + 10 < 3 * 2 ** 10
  rhai: let mib = input_size * 1024 + 10; mib > 3000 && mib < 3 * 2 ** 10
- python: 40 < helpers.get_input_size(job, param_name='reads') < 41
  rhai: let size = helpers.get_input_size(job, "reads"); size > 40 && size < 41
- python: len(job.input_datasets) == 3
  rhai: job.input_datasets.len() == 3
- python: any(item.dataset.ext == 'bam' for item in job.input_datasets)
  rhai: job.input_datasets.some(|item| item.dataset.ext == "bam")
- python: helpers.get_input_dataset(job, 'genome').metadata.sequences > 100000
  rhai: helpers.get_input_dataset(job, "genome").metadata.sequences > 100000
- python: |
    options = job.get_param_values(app)
    'genome' in options and options['genome'].metadata.get('sequences') > 100000
  rhai: |
    let options = job.get_param_values(app);
    "genome" in options && options.genome.metadata.get("sequences") > 100000
- python: helpers.tool_version_gt(tool, first_version) and helpers.tool_version_lt(tool, '2.5')
  rhai: helpers.tool_version_gt(tool, first_version) && helpers.tool_version_lt(tool, "2.5")
- python: any(helpers.tool_version_eq(tool, version) for version in {'3.1', '3.2'})
  rhai: '["3.1", "3.2"].some(|version| helpers.tool_version_eq(tool, version))'
- python: tool.version.startswith('1.8.17')
  rhai: tool.version.starts_with("1.8.17")
- python: "'/shovill/' in tool.id"
  rhai: tool.id.contains("/shovill/")
- python: tool.tool_type in ('interactive', 'data_source') and user is None
  rhai: tool.tool_type in ["interactive", "data_source"] && user == ()
- python: user and any(role.name.startswith('training') for role in user.all_roles() if not role.deleted)
  rhai: user != () && user.all_roles().some(|role| role.name.starts_with("training"))
- python: |
    names = [role.name for role in user.all_roles()] if user else []
    bool({'gpu', 'admin'} & set(names))
  rhai: |
    let names = if user == () { [] } else { user.all_roles().map(|role| role.name) };
    "gpu" in names
- python: user is not None and user.email.endswith('@lab.example.org') and user.username == 'ann'
  rhai: user != () && user.email.ends_with("@lab.example.org") && user.username == "ann"
- python: user and user.extra_preferences.get('compute|site') == 'north'
  rhai: user != () && user.extra_preferences.get("compute|site") == "north"
- python: "'workshop' in [tag.user_tname for tag in job.history.tags]"
  rhai: job.history.tags.some(|tag| tag.user_tname == "workshop")
- python: "helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}, 'large': True})"
  rhai: 'helpers.job_args_match(job, app, #{mode: #{kind: "deep"}, large: true})'
- python: |
    wanted = False
    if helpers.tool_version_gte(tool, '7.1'):
      options = job.get_param_values(app)
      training = options.get('training', {})
      if training and isinstance(training, dict):
        wanted = training.get('model', {}).get('kind') in models
    wanted
  rhai: |
    let wanted = false;
    if helpers.tool_version_gte(tool, "7.1") {
      let training = job.get_param_values(app).training;
      if training != () { wanted = training.model?.kind in models; }
    }
    wanted
- python: |
    def setting(name):
      return int(job.get_param_values(app).get('advanced', {}).get(name, 0))
    setting('depth') > 30 and setting('width') == 4
  rhai: |
    fn setting(options, name) { options.advanced?[name] ?? 0 }
    let options = job.get_param_values(app);
    setting(options, "depth") > 30 && setting(options, "width") == 4
- python: |
    stored = tool.params_from_strings({p.name: p.value for p in job.parameters}, app)
    any(step['method'] == 'exact' for step in stored.get('steps', []))
  rhai: (job.get_param_values(app).steps ?? []).some(|step| step.method == "exact")
- python: |
    match job.get_param_values(app):
      case {'preset': 'multimer' | 'dimer'}: large = True
      case _: large = False
    large
  rhai: |
    switch job.get_param_values(app).preset { "multimer" | "dimer" => true, _ => false }
- python: "{'nt': 64, 'nr': 128}.get(job.get_param_values(app).get('database'), 8) > 100"
  rhai: '(#{nt: 64, nr: 128}[job.get_param_values(app).database ?? ""] ?? 8) > 100'
- python: |
    import re
    re.match(r'hg\d+$', job.get_param_values(app).get('build', ''))
  rhai: re.search("^hg\\d+$", job.get_param_values(app).build ?? "") != ()
- python: (job.request.mem or 0) > 64
  rhai: (job.request.mem ?? 0) > 64
- python: helpers.concurrent_job_count_for_tool(app, tool) >= limit
  rhai: helpers.concurrent_job_count_for_tool(app, tool) >= limit

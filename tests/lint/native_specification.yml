tools:
  .*: {cores: 2, mem: 8}
  slow:
    scheduling: {require: [timed]}
  by_code:
    rules:
      - if: input_size > 10
        execute: entity.params['nativeSpecification'] = '--ntasks=2 --mem=4G'  # expect: native-specification
destinations:
  good:
    runner: slurm
    context: {extra: --requeue}
    params:
      native_specification: -p main -c {cores} --mem={round(mem * 1024)} --nodes=1-2 -t 36:00 {extra} --exclusive
  timed:
    runner: slurm
    scheduling: {require: [timed]}
    rules:
      - if: tool.id == 'slow'
        params:
          native_specification: --time={'2-00:00:00'}  # expect: native-specification
  unit:
    runner: slurm
    params:
      native_specification: --mem={mem}G  # expect: native-specification
  minutes:
    runner: training_slurm
    params:
      native_specification: -t 90  # expect: native-specification
  pulsar:
    runner: pulsar
    params:
      submit_native_specification: --ntasks={cores} --gpus=1  # expect: native-specification
  joined:
    runner: slurm
    params:
      native_specification: -c{cores}x --job-name=galaxy  # expect: native-specification
  quoted:
    runner: slurm
    params:
      native_specification: --constraint="a|b"  # expect: native-specification
  for_sbatch:
    runner: slurm
    params:
      native_specification: "{render.slurm}"  # expect: native-specification
  prefix:
    runner: slurm
    params:
      native_specification: --gres=gpu:1  # expect: native-specification
  grid_engine:
    runner: drmaa
    params:
      native_specification: -pe smp {cores} -l h_vmem={mem}G

tool: call_variants
request:
  cores: 4
  mem: 16
  accelerator: nvidia-tesla-t4:1

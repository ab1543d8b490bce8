tools:
  shed.example.org/repos/lab/fold/fold/.*:
    rules:
      - if: job.get_param_values(app).get('model') == 'complex'
        mem: 64
  shed.example.org/repos/lab/aling/align/.*:
    mem: 8

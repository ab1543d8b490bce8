tool: folder
params:
  residues: 2400

tool: aligner
user:
  email: sam@example.org
  roles: [sam@example.org, training-rnaseq]

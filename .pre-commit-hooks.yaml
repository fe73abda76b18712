- id: gen-ops
  name: gen-ops
  description: Regenerates the packages that [tool.gen-ops] lists, and fails if git lacks a file of them.
  entry: python -P -m gen_ops.cli.pre_commit
  language: python
  pass_filenames: false
  always_run: true

- id: gen-ops-check
  name: gen-ops --check
  description: Fails if generated code is stale or not added to git, and changes nothing.
  entry: python -P -m gen_ops.cli.pre_commit --check
  language: python
  pass_filenames: false
  always_run: true

- id: gen-ops-check-calls
  name: gen-ops check-calls
  description: Fails if Python code calls a PyTorch op with arguments that its schema refuses.
  entry: python -P -m gen_ops check-calls
  language: python
  types: [python]
  require_serial: true

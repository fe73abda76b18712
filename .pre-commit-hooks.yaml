- id: gen-ops
  name: gen-ops
  description: Regenerates the packages that [tool.gen-ops] lists.
  entry: gen-ops
  language: python
  pass_filenames: false
  always_run: true

- id: gen-ops-check
  name: gen-ops --check
  description: Fails if generated code is stale, and changes nothing.
  entry: gen-ops --check
  language: python
  pass_filenames: false
  always_run: true

site_name: gen-ops
site_description: Typed, documented Python wrappers for ops defined in YAML.
theme: readthedocs
validation:
  omitted_files: warn
  anchors: warn
not_in_nav: /reference/*
nav:
  - Start:
      - index.md
      - tutorial.md
      - concepts.md
  - Wrap your ops:
      - pytorch.md
      - tensorflow.md
      - onnx.md
      - cpp.md
  - Shape the API:
      - overrides.md
      - signatures.md
      - shape-rules.md
      - templates.md
  - Build and ship:
      - build.md
      - evolving.md
  - Extend it:
      - runtime.md
      - write-a-backend.md
      - write-an-engine.md
      - write-an-emitter.md
  - Look it up:
      - cli.md
      - format.md
      - generated-code.md
      - api.md
      - Bundled ops: reference/index.md
      - compatibility.md
      - figures.md

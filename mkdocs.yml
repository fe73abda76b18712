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
  - A PyTorch extension:
      - pytorch.md
      - adopting.md
      - shape-rules.md
      - pytorch-reference.md
  - A C++ kernel:
      - kernels.md
      - kernels-reference.md
  - TensorFlow, ONNX or your engine:
      - tensorflow.md
      - cpp.md
      - tensorflow-reference.md
      - onnx.md
      - onnx-reference.md
      - write-a-backend.md
      - runtime.md
  - Shape the API:
      - overrides.md
      - signatures.md
      - templates.md
  - Build and ship:
      - build.md
      - evolving.md
      - build-reference.md
  - Write a plug-in:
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

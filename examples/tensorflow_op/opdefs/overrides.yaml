# The import writes kernels.yaml beside this file, and leaves this one alone.
overrides:
  - name: SoftShrink
    inputs:
      - {name: in, rename_to: x}
    attrs:
      - {name: lambda, default: 0.5}

  - name: Lab>Span
    endpoints: [span]

description: Ops as `gen-ops import tensorflow` describes them.
ops:
  - name: SoftShrink
    summary: Shrinks values towards zero.
    endpoints: [SoftShrink, {name: Shrink, deprecated: true}]
    inputs: [{name: in, type: T, rename_to: x, description: The values.}]
    outputs: [{name: out, type: T}]
    attrs:
      - {name: T, type: type, allowed: [float32, float64]}
      - {name: lambda, type: float, default: 0.5, description: The threshold.}
      - {name: mode, type: string, allowed: [soft, hard], default: soft}
  - name: Span
    inputs: [{name: values, type: T, count: N}]
    outputs: [{name: low, type: T}, {name: high, type: T}]
    attrs:
      - {name: T, type: type}
      - {name: N, type: int, minimum: 1}
      - {name: axes, type: list(int)}
      - {name: shape, type: shape, default: null}
  - name: Reset
    visibility: hidden
    stateful: true
    inputs: [{name: handle, type: resource}]

description: One op of each shape.
ops:
  - name: NoOutput
    stateful: true

  - name: SoftShrink
    summary: Shrinks values towards zero.
    description: Values within `lambda` of zero become zero.
    endpoints: [SoftShrink, shrink, {name: legacy.shrink, deprecated: true}]
    inputs: [{name: in, type: T, rename_to: x, description: The values.}]
    outputs: [{name: out, type: T}]
    attrs:
      - {name: T, type: type, allowed: [float32, float64]}
      - {name: lambda, type: float, default: 0.5, description: The threshold.}
      - {name: mode, type: string, allowed: [soft, hard], default: soft}

  - name: Lists
    inputs: [{name: values, type: float32, count: N}, {name: mask, type: bool, optional: true}]
    outputs: [{name: count, type: int64}, {name: parts, type: float32, variadic: true}]
    attrs:
      - {name: N, type: int, minimum: 1}
      - {name: fill, type: tensor, default: {dtype: float32, shape: [], values: [0]}}

# Uses every key of the format.
module: core
description: Frozen ops.
ops:
  - name: SoftShrink
    summary: Shrinks a value.
    description: Uses `lambda`.
    inputs:
      - {name: in, type: T, rename_to: x, description: The value.}
    outputs:
      - {name: out, type: T}
    attrs:
      - &t {name: T, type: type, allowed: [DT_FLOAT, double]}
      - {name: lambda, type: float, default: 0.5}

  - name: Lab>Span
    domain: com.example
    version: 2
    stateful: true
    arg_order: [values, first, extras, mask]
    inputs:
      - {name: first, type: float32, ref: true}
      - {name: values, type: T, count: N}
      - {name: extras, type: L}
      - {name: mask, type: any, optional: true}
    outputs:
      - {name: count, type: int64}
      - {name: rest, type: T, variadic: true}
    attrs:
      - *t
      - {name: N, type: int, minimum: 1}
      - {name: L, type: list(type)}
      - {name: raw, type: string, default: !!binary /w==}
      - {name: sizes, type: list(shape), default: [[-1, 2], null]}
      - {name: fill, type: tensor, default: {dtype: int32, shape: [1], values: [7]}}
      - {name: body, type: func, optional: true}
      - {name: on, type: bool, default: yes}

  - {name: Inner, visibility: hidden, deprecated: Gone soon.}
  - {name: Gone, visibility: skip}
---
overrides:
  - name: SoftShrink
    endpoints: [shrink, nn.shrink, {name: legacy.soft_shrink, deprecated: true}]
    description_prefix: First.
    description_suffix: Last.
    attrs:
      - {name: lambda, rename_to: threshold, default: 0.25}

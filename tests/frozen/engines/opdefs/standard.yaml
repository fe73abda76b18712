description: A few of ONNX's ops, and one of another domain.
ops:
  - name: Add
    version: 14
    inputs: [{name: A, type: T, rename_to: a}, {name: B, type: T, rename_to: b}]
    outputs: [{name: C, type: T}]
    attrs: [&number {name: T, type: type, allowed: [float32, int64]}]

  - name: Clip
    version: 14
    inputs:
      - {name: input, type: T}
      - {name: min, type: T, optional: true}
      - {name: max, type: T, optional: true}
    outputs: [{name: output, type: T}]
    attrs: [*number]

  - name: Cast
    version: 14
    inputs: [{name: input, type: T}]
    outputs: [{name: output, type: to}]
    attrs: [{name: to, type: type}, *number]

  - name: Split
    version: 14
    inputs: [{name: input, type: T}, {name: split, type: int64, optional: true}]
    outputs: [{name: outputs, type: T, variadic: true}]
    attrs: [{name: axis, type: int, default: 0}, *number]

  - name: If
    version: 14
    inputs: [{name: cond, type: bool}]
    outputs: [{name: outputs, type: any, variadic: true}]
    attrs: [{name: then_branch, type: graph}, {name: else_branch, type: graph}]

  - name: Twice
    domain: com.example
    version: 1
    inputs: [{name: x, type: T}]
    outputs: [{name: y, type: T}]
    attrs: [*number]

description: Ops that both NumPy and TensorFlow can run.
ops:
  - name: AddV2
    endpoints: [add, {name: plus, deprecated: true}]
    inputs: [{name: x, type: T}, {name: y, type: T}]
    outputs: [{name: z, type: T}]
    attrs: [&number {name: T, type: type, allowed: [float32, float64, int32]}]

  - name: MatMul
    inputs: [{name: a, type: T}, {name: b, type: T}]
    outputs: [{name: product, type: T}]
    attrs:
      - {name: transpose_a, type: bool, default: false}
      - {name: transpose_b, type: bool, default: false, rename_to: flip}
      - *number

  - name: ConcatV2
    endpoints: [concat]
    inputs: [{name: values, type: T, count: N}, {name: axis, type: Tidx}]
    outputs: [{name: output, type: T}]
    attrs:
      - {name: N, type: int, minimum: 2}
      - *number
      - {name: Tidx, type: type, allowed: [int32, int64], default: int32}

  - name: Split
    arg_order: [value, split_dim]
    inputs: [{name: split_dim, type: int32}, {name: value, type: T}]
    outputs: [{name: output, type: T, count: num_split}]
    attrs: [{name: num_split, type: int, minimum: 1}, *number]

  - name: TopKV2
    endpoints: [top_k]
    inputs: [{name: input, type: T}, {name: k, type: int32}]
    outputs: [{name: values, type: T}, {name: indices, type: int32}]
    attrs: [{name: sorted, type: bool, default: true}, *number]

  - name: Cast
    inputs: [{name: x, type: SrcT}]
    outputs: [{name: y, type: DstT}]
    attrs: [{name: SrcT, type: type}, {name: DstT, type: type, rename_to: to}]

  - name: Const
    outputs: [{name: output, type: dtype}]
    attrs:
      - {name: value, type: tensor, default: {dtype: int32, shape: [2], values: [4, 5]}}
      - {name: dtype, type: type, default: int32}

  - name: While
    stateful: true
    inputs: [{name: input, type: T}]
    outputs: [{name: output, type: T}]
    attrs:
      - {name: T, type: list(type)}
      - {name: cond, type: func}
      - {name: body, type: func}

  - name: Less
    inputs: [{name: x, type: T}, {name: y, type: T}]
    outputs: [{name: z, type: bool}]
    attrs: [*number]

  - name: Twice
    summary: No engine has this op.
    inputs: [{name: in, type: T}]
    outputs: [{name: out, type: T}]
    attrs: [*number]

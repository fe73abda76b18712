ops:
  - name: Lab>Blend
    inputs: [{name: in, type: T}, {name: scope, type: T}]
    outputs: [{name: operation, type: T}]
    attrs:
      - {name: T, type: type}
      - {name: errno, type: int}
      - {name: class, type: float, default: 0.2}

  - name: Sub
    inputs: [{name: x, type: any}, {name: y, type: any}]
    outputs: [{name: z, type: any}]

  - name: Split
    signature: (num_split, value, /, split_dim)
    inputs: [{name: split_dim, type: int32}, {name: value, type: any}]
    outputs: [{name: index, type: any, variadic: true}]
    attrs: [{name: num_split, type: int}]

  - name: Gathers
    inputs: [{name: items, type: T, count: N}]
    attrs: [{name: T, type: type, default: float32}, {name: N, type: int}]

overrides:
  - name: Lab>Blend
    attrs: [{name: class, rename_to: mix_ratio, default: 0.75}]
  - name: Sub
    arg_order: [y, x]
    endpoints: [subtract_from, deep.er.Minus, {name: legacy.Old, deprecated: true}]
  - name: Gathers
    visibility: hidden
    attrs: [{name: T, default: int8}]

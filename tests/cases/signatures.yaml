# Uses each key and type that shapes an engine's own API.
dtypes: [posit8]
x-owner: lab
ops:
  - name: clip
    signature: (x, /, min, max, *, out)
    methods: [clip]
    x-cost: 3
    inputs:
      - {name: x, type: T, x-role: {main: true}}
      - {name: min, type: any, optional: true, scalars: [int, float], description: The floor.}
      - {name: max, type: any, optional: true, scalars: [int, float]}
      - {name: out, type: T, optional: true, ref: true}
    outputs: [{name: y, type: T}]
    attrs:
      - {name: T, type: type, allowed: [floating, posit8]}

  - name: count_nonzero
    signature: (x, /, *, axis)
    methods: [__len__]
    inputs: [{name: x, type: any}]
    outputs: [{name: count, type: value(int)}]
    attrs:
      - {name: axis, type: int | list(int), optional: true}

  - &sub
    name: sub
    domain: lab
    overload: Tensor
    order: (self, other, *, alpha)
    methods: [sub, __sub__, __rsub__, __isub__, __eq__]
    inputs: [{name: self, type: any, scalars: [int]}, {name: other, type: any, scalars: [int]}]
    outputs: [{name: result, type: any}]
    attrs: [{name: alpha, type: number, default: 1}]

  - <<: *sub
    overload: ScalarList
    order: (self, alpha, other)
    methods: []
    attrs: [{name: alpha, type: list(number)}]

  - name: index
    signature: (x, *indices, mask, mode)
    methods: [index, __getitem__]
    output_count: false
    inputs:
      - {name: x, type: any}
      - {name: indices, type: int64 | none, variadic: true}
      - {name: mask, type: bool | none, optional: true}
    outputs: [{name: found, type: any | none}, {name: path, type: value(object(pathlib.Path))}]
    attrs:
      - {name: mode, type: string | int | none, allowed: [wrap, clip], default: null}

  - name: configure
    signature: (size, device, *, grid, gain, step, dtype)
    attrs:
      - {name: size, type: int | none, minimum: 1}
      - {name: device, type: object(decimal.Decimal) | string, default: cpu}
      - {name: grid, type: list(list(int)), default: [[1], [2, 3]]}
      - {name: gain, type: complex, default: 1+2j}
      - {name: step, type: int | float, default: 2.0}
      - {name: dtype, type: type, default: posit8}

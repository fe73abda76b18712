description: Ops that between them use everything that a kernel can have.

x-types:
  - &floats {name: T, type: type, allowed: [float16, bfloat16, float32, float64]}
  - &reals {name: T, type: type, allowed: [float32, float64]}

ops:
  - name: rms_norm
    summary: Scales each row to a root mean square of one, and then by `weight`.
    inputs:
      - {name: x, type: T, shape: [..., n]}
      - {name: weight, type: T, shape: [n]}
    outputs: [{name: y, type: T, shape: [..., n]}]
    attrs: [*floats, {name: eps, type: float, default: 1e-5}]
    batched: true
    gradient: x, weight = rms_norm_grad(grad(y), x, weight, eps)
  - name: rms_norm_grad
    visibility: hidden
    inputs:
      - {name: dy, type: T, shape: [..., n]}
      - {name: x, type: T, shape: [..., n]}
      - {name: weight, type: T, shape: [n]}
    outputs:
      - {name: dx, type: T, like: x}
      - {name: dweight, type: T, shape: [n]}
    attrs: [*floats, {name: eps, type: float}]

  # Its gradient uses its output, and has a gradient too.
  - name: exp
    inputs: [{name: x, type: T, shape: [...]}]
    outputs: [{name: y, type: T, shape: [...]}]
    attrs: [*reals]
    batched: true
    gradient: x = multiply(grad(y), y)
  - name: multiply
    inputs: [{name: a, type: T, shape: [...]}, {name: b, type: T, shape: [...]}]
    outputs: [{name: c, type: T, shape: [...]}]
    attrs: [*reals]
    batched: true
    gradient: a, b = multiply_grad(grad(c), a, b)
  - name: multiply_grad
    inputs:
      - {name: dc, type: T, shape: [...]}
      - {name: a, type: T, shape: [...]}
      - {name: b, type: T, shape: [...]}
    outputs: [{name: da, type: T, shape: [...]}, {name: db, type: T, shape: [...]}]
    attrs: [*reals]

  # Its gradient uses an output that is declared a constant, and is none.
  - name: square
    inputs: [{name: x, type: T, shape: [n]}]
    outputs:
      - {name: y, type: T, shape: [n]}
      - {name: slope, type: T, shape: [n], differentiable: false}
    attrs: [*reals]
    gradient: x = multiply(grad(y), slope)

  # It mixes the positions of `...`, and has no gradient.
  - name: center
    inputs: [{name: x, type: T, shape: [...]}]
    outputs: [{name: y, type: T, shape: [...]}]
    attrs: [*reals]

  - name: affine
    inputs:
      - {name: x, type: T, shape: [n]}
      - {name: scale, type: T, shape: [n], optional: true}
      - {name: shift, type: T, shape: [n], optional: true, differentiable: false}
    outputs:
      - {name: y, type: T, shape: [n]}
      - {name: total, type: T, shape: [], differentiable: false}
    attrs: [*reals]
    gradient: x, scale = affine_grad(grad(y), x, scale)
  - name: affine_grad
    inputs:
      - {name: dy, type: T, shape: [n]}
      - {name: x, type: T, shape: [n]}
      - {name: scale, type: T, shape: [n], optional: true}
    outputs: [{name: dx, type: T, shape: [n]}, {name: dscale, type: T, shape: [n]}]
    attrs: [*reals]

  - name: compress
    summary: Keeps the columns that `mask` picks.
    inputs: [{name: x, type: T, shape: [m, n]}, {name: mask, type: bool, shape: [n]}]
    outputs: [{name: y, type: T, shape: [m, k]}, {name: index, type: int64, shape: [k]}]
    attrs: [*reals]
    sizes: {k: {at_most: n}}
    gradient: x = expand(grad(y), index, mask)
  - name: expand
    inputs:
      - {name: y, type: T, shape: [m, k]}
      - {name: index, type: int64, shape: [k]}
      - {name: mask, type: bool, shape: [n]}
    outputs: [{name: x, type: T, shape: [m, n]}]
    attrs: [*reals]

  - name: pad
    inputs:
      - {name: x, type: T, shape: [..., n]}
      - {name: fill, type: T, shape: [], optional: true}
    outputs: [{name: y, type: T, shape: "[..., n + widths[0] + widths[1]]"}]
    attrs:
      - *reals
      - {name: widths, type: list(int), default: [1, 1]}
      - {name: mode, type: string, allowed: [constant, edge], default: constant}
  - name: fold
    inputs: [{name: x, type: float32, shape: [n]}]
    outputs: [{name: y, type: float32, shape: [parts, n // parts]}]
    attrs: [{name: parts, type: int}]
    checks: [n % parts == 0]
  - name: arange
    outputs: [{name: y, type: int64, shape: [rows, columns * 2]}]
    attrs:
      - {name: rows, type: int, minimum: 0}
      - {name: columns, type: int}
      - {name: start, type: int, default: 0}

  - name: add_
    inputs:
      - {name: x, type: T, shape: [...], ref: true}
      - {name: y, type: T, shape: [...]}
    attrs:
      - {name: T, type: type, allowed: [int64, float32, complex64]}
      - {name: reverse, type: bool, default: false}
  - name: swap_
    inputs:
      - {name: a, type: float32, ref: true}
      - {name: b, type: float32, like: a, ref: true}
  - name: counted
    inputs:
      - {name: x, type: float32, shape: [n]}
      - {name: calls, type: float32, shape: [], ref: true, differentiable: false}
    outputs: [{name: y, type: float32, shape: [n]}]
    gradient: x = copy(grad(y))

  - name: weigh
    inputs:
      - {name: bias, type: T, shape: [n], optional: true, differentiable: false}
      - {name: x, type: T, shape: [n]}
      - {name: weight, type: T, shape: [n], differentiable: false}
      - {name: total, type: T, shape: [n], ref: true, differentiable: false}
    outputs: [{name: y, type: T, shape: [n]}]
    attrs: [*reals, {name: mode, type: int, default: 0}]
    gradient: x = multiply(grad(y), weight)

  - name: copy
    endpoints: [copy, {name: clone, deprecated: true}, duplicate]
    inputs: [{name: x, type: T}]
    outputs: [{name: y, type: T, like: x}]
    attrs: [{name: T, type: type}]
  - name: cast
    inputs: [{name: x, type: T, shape: [...]}]
    outputs: [{name: y, type: to, shape: [...]}]
    attrs:
      - {name: T, type: type, allowed: [float16, float32]}
      - {name: to, type: type, allowed: [float16, float32], default: float32}
    gradient: x = cast(grad(y), T)

  - name: echo
    summary: Returns its attrs as numbers.
    outputs: [{name: y, type: float32, shape: [8]}]
    attrs:
      - {name: count, type: int, default: -3}
      - {name: lambda, type: float, default: 0.0}
      - {name: ctx, type: bool, default: true}
      - {name: name, type: string, default: "a \"b\"\\ é"}
      - {name: ints, type: list(int), default: []}
      - {name: floats, type: list(float), default: [0.5, 2], allowed: [0.1, 0.5, 2]}
  - name: misbehave
    inputs: [{name: x, type: float32, shape: [n]}]
    outputs: [{name: a, type: float32, shape: [k]}, {name: b, type: float32, shape: [k]}]
    attrs: [{name: how, type: string}]
    sizes: {k: {at_most: "min(n, 4)"}}
  - name: count_threads
    inputs: [{name: x, type: float32, shape: [n]}]
    outputs: [{name: threads, type: int32, shape: []}, {name: covered, type: int32, shape: []}]
  - name: misshapen
    summary: Its gradient has the shape of its output, not of its input.
    inputs: [{name: x, type: float32, shape: [1]}]
    outputs: [{name: y, type: float32, shape: [3]}]
    gradient: x = copy(grad(y))

description: Kernels, for every engine.

ops:
  - name: scale
    summary: Multiplies each row by `factor`, and by any `weight`.
    inputs:
      - {name: x, type: T, shape: [..., n]}
      - {name: weight, type: T, shape: [n], optional: true, differentiable: false}
    outputs: [{name: y, type: T, shape: [..., n]}]
    attrs:
      - {name: T, type: type, allowed: [float16, float32]}
      - {name: factor, type: float, default: 2}
    batched: true
    gradient: x = scale(grad(y), weight, factor)

  - name: take_peaks_
    summary: Finds the peak of each window, and sets it to zero.
    inputs: [{name: x, type: float32, shape: [n], ref: true}]
    outputs: [{name: index, type: int64, shape: [k]}]
    attrs: [{name: window, type: int, minimum: 1}]
    sizes: {k: {at_most: "ceil_div(n, window)"}}
    checks: [window <= n]

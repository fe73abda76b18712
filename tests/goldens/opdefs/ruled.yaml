description: Ops with shape rules.
ops:
  - name: gemm
    domain: lab
    order: (out, a, b, m, n, fast)
    signature: (a, b, out)
    returns: out
    checks: [k % 16 == 0]
    inputs:
      - {name: out, type: any, ref: true, shape: [m, n], like: a, default: null}
      - {name: a, type: any, shape: [m, k]}
      - {name: b, type: any, shape: [k, n]}
    attrs: [{name: m, type: int}, {name: n, type: int}, {name: fast, type: bool, default: true}]
  - name: rms_norm
    domain: lab
    order: (x, weight, eps)
    inputs:
      - {name: x, type: any, shape: [..., n]}
      - {name: weight, type: any, shape: [n], optional: true}
    outputs: [{name: y, type: any, like: x}]
    attrs: [{name: eps, type: float, default: 1e-5}]
  - name: quantize
    domain: lab
    order: (scales, x, group)
    signature: (x, group)
    returns: [q, scales]
    inputs:
      - name: scales
        type: any
        ref: true
        like: x
        dtype: float32
        shape: [..., ceil_div(n, group)]
        fill: 0
      - {name: x, type: any, shape: [..., n]}
    outputs: [{name: q, type: any, like: x, dtype: int8}]
    attrs: [{name: group, type: int, default: 128, minimum: 1}]

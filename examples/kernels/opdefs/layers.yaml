description: Layers for a small classifier, each with its gradient.

ops:
  - name: rms_norm
    summary: Scales each row to a root mean square of one, and then by `weight`.
    inputs:
      - {name: x, type: T, shape: [..., n]}
      - {name: weight, type: T, shape: [n]}
    outputs:
      - {name: y, type: T, shape: [..., n]}
    attrs:
      - &T {name: T, type: type, allowed: [float16, bfloat16, float32, float64]}
      - {name: eps, type: float, default: 1e-5, description: Keeps a zero row finite.}
    batched: true
    gradient: x, weight = rms_norm_grad(grad(y), x, weight, eps)

  - name: rms_norm_grad
    visibility: hidden
    inputs:
      - {name: dy, type: T, shape: [..., n]}
      - {name: x, type: T, shape: [..., n]}
      - {name: weight, type: T, shape: [n]}
    outputs:
      - {name: dx, type: T, shape: [..., n]}
      - {name: dweight, type: T, shape: [n]}
    attrs: [*T, {name: eps, type: float}]

  - name: swiglu
    summary: Multiplies the SiLU of the first half of each row by its second half.
    inputs:
      - {name: x, type: T, shape: [..., n]}
    outputs:
      - {name: y, type: T, shape: [..., n // 2]}
    attrs: [*T]
    checks: [n % 2 == 0]
    batched: true
    gradient: x = swiglu_grad(grad(y), x)

  - name: swiglu_grad
    visibility: hidden
    inputs:
      - {name: dy, type: T, shape: [..., half]}
      - {name: x, type: T, shape: [..., 2 * half]}
    outputs:
      - {name: dx, type: T, like: x}
    attrs: [*T]
    batched: true

  - name: cross_entropy
    summary: Computes the loss of each row of `logits`, given its right class.
    inputs:
      - {name: logits, type: T, shape: [..., classes]}
      - {name: labels, type: int64, shape: [...]}
    outputs:
      - {name: loss, type: T, shape: [...]}
    attrs: [*T]
    batched: true
    gradient: logits = cross_entropy_grad(grad(loss), logits, labels)

  - name: cross_entropy_grad
    visibility: hidden
    inputs:
      - {name: dloss, type: T, shape: [...]}
      - {name: logits, type: T, shape: [..., classes]}
      - {name: labels, type: int64, shape: [...]}
    outputs:
      - {name: dlogits, type: T, like: logits}
    attrs: [*T]
    batched: true

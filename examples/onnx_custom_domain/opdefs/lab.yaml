description: Ops of the domain `com.example`.

ops:
  - name: ScaledTanh
    domain: com.example
    version: 1
    summary: Computes `alpha * tanh(X)`.
    inputs:
      - {name: X, type: T, rename_to: x, description: The values.}
    outputs:
      - {name: Y, type: T, description: A tensor shaped like `X`.}
    attrs:
      - {name: T, type: type, allowed: [float32, float64]}
      - {name: alpha, type: float, default: 1.0, description: The largest result.}

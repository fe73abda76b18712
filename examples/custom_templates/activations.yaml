ops:
  - name: Relu
    summary: Replaces negative values by zero.
    inputs:
      - {name: x, type: float32}
    outputs:
      - {name: y, type: float32}

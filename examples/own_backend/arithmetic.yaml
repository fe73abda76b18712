ops:
  - name: Add
    summary: Adds `y` to `x`.
    inputs: &operands
      - {name: x, type: float64}
      - {name: y, type: float64}
    outputs: &result
      - {name: z, type: float64}

  - {name: Mul, summary: Multiplies `x` by `y`., inputs: *operands, outputs: *result}

  - name: Widen
    summary: Moves both ends of `x` outwards.
    inputs:
      - {name: x, type: float64}
    outputs: *result
    attrs:
      - {name: by, type: float, default: 0.5, description: How far.}

description: Sorting, searching and finding distinct values.

x-shapes:
  - &T {name: T, type: type}
  - &values {name: values, type: T, description: Each distinct value once.}
  - &inverse {name: inverse_indices, type: int64, description: Where each element is in `values`.}
  - &counts {name: counts, type: int64, description: How often each value occurs.}
  - &distinct
    signature: (x, /)
    inputs: [{name: x, type: T}]
    attrs: [*T]
  - &sorting
    signature: (x, /, *, axis, descending, stable)
    inputs: [{name: x, type: T}]
    attrs:
      - {name: axis, type: int, default: -1}
      - {name: descending, type: bool, default: false}
      - name: stable
        type: bool
        default: true
        description: Whether equal elements keep their order.
      - {name: T, type: type, allowed: [integer, floating]}

ops:
  - name: argsort
    summary: Gives the positions that would put the elements in order.
    <<: *sorting
    outputs: [{name: indices, type: int64}]

  - name: sort
    summary: Puts the elements in order.
    <<: *sorting
    outputs: [{name: out, type: T}]

  - name: searchsorted
    summary: Finds where each of `x2` would go into the ordered vector `x1`.
    signature: (x1, x2, /, *, side, sorter)
    inputs:
      - {name: x1, type: any}
      - {name: x2, type: any, scalars: [int, float]}
      - {name: sorter, type: int64, optional: true, description: What would order `x1`.}
    outputs: [{name: indices, type: int64}]
    attrs:
      - name: side
        type: string
        allowed: [left, right]
        default: left
        description: On which side of equal values.

  - name: nonzero
    summary: Finds the elements that are not zero.
    signature: (x, /)
    output_count: false
    inputs: [{name: x, type: any}]
    outputs:
      - {name: indices, type: int64, variadic: true, tuple: true, description: One vector per axis.}

  - name: where
    summary: Picks from `x1` where `condition` holds, and from `x2` elsewhere.
    signature: (condition, x1, x2, /)
    inputs:
      - {name: condition, type: bool}
      - &x1 {name: x1, type: any, scalars: [bool, int, float, complex]}
      - &x2 {<<: *x1, name: x2}
    outputs: [{name: out, type: any}]

  - name: isin
    summary: Tells which elements of `x1` occur in `x2`.
    signature: (x1, x2, /, *, invert)
    inputs: [*x1, *x2]
    outputs: [{name: out, type: bool}]
    attrs: [{name: invert, type: bool, default: false, description: Swaps the answers.}]

  - name: unique_all
    summary: Finds the distinct values, where they are, and how often they occur.
    <<: *distinct
    outputs:
      - *values
      - {name: indices, type: int64, description: Where each value first occurs.}
      - *inverse
      - *counts

  - name: unique_counts
    summary: Finds the distinct values, and how often they occur.
    <<: *distinct
    outputs: [*values, *counts]

  - name: unique_inverse
    summary: Finds the distinct values, and how to rebuild `x` from them.
    <<: *distinct
    outputs: [*values, *inverse]

  - name: unique_values
    summary: Finds the distinct values.
    <<: *distinct
    outputs: [*values]

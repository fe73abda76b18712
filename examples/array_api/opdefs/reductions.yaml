description: Sums, extremes and other summaries along axes.

x-shapes:
  - &T {name: T, type: type, allowed: [numeric]}
  - &axis
    name: axis
    type: int | list(int)
    optional: true
    description: The axes to reduce; without any, all of them.
  - &keepdims
    name: keepdims
    type: bool
    default: false
    description: Whether the reduced axes stay, with size 1.
  - &dtype {name: dtype, type: type, optional: true, description: The result's dtype.}
  - &reduction
    signature: (x, /, *, axis, keepdims)
    inputs: [{name: x, type: T}]
    outputs: [{name: out, type: T}]
    attrs: [*axis, *keepdims, *T]
  - &average
    <<: *reduction
    attrs: [*axis, *keepdims, {<<: *T, allowed: [floating, complex]}]
  - &total
    <<: *reduction
    signature: (x, /, *, axis, dtype, keepdims)
    outputs: [{name: out, type: any}]
    attrs: [*axis, *dtype, *keepdims, *T]
  - &spread
    <<: *reduction
    signature: (x, /, *, axis, correction, keepdims)
    attrs:
      - *axis
      - name: correction
        type: float
        default: 0
        description: What to take off the count before dividing by it.
      - *keepdims
      - {<<: *T, allowed: [floating]}
  - &running
    <<: *total
    signature: (x, /, *, axis, dtype, include_initial)
    attrs:
      - {name: axis, type: int, optional: true}
      - *dtype
      - name: include_initial
        type: bool
        default: false
        description: Whether to start with the result for no elements.
      - *T
  - &verdict
    <<: *reduction
    inputs: [{name: x, type: any}]
    outputs: [{name: out, type: bool}]
    attrs: [*axis, *keepdims]
  - &count
    <<: *verdict
    outputs: [{name: out, type: int64}]
  - &position
    <<: *count
    attrs: [{name: axis, type: int, optional: true}, *keepdims]

ops:
  - name: diff
    summary: Takes each element away from the next, `n` times over.
    signature: (x, /, *, axis, n, prepend, append)
    inputs:
      - {name: x, type: T}
      - {name: prepend, type: T, optional: true, description: Goes before `x`.}
      - {name: append, type: T, optional: true, description: Goes after `x`.}
    outputs: [{name: out, type: T}]
    attrs:
      - {name: axis, type: int, default: -1}
      - {name: n, type: int, minimum: 0, default: 1}
      - *T

  - name: all
    summary: Tells whether every element is true.
    <<: *verdict
    methods: [all]

  - name: any
    summary: Tells whether some element is true.
    <<: *verdict
    methods: [any]

  - name: argmax
    summary: Finds where the first of the largest elements lies.
    <<: *position

  - name: argmin
    summary: Finds where the first of the smallest elements lies.
    <<: *position

  - name: count_nonzero
    summary: Counts the elements that are not zero.
    <<: *count

  - name: cumulative_prod
    summary: Keeps a running product.
    <<: *running

  - name: cumulative_sum
    summary: Keeps a running total.
    <<: *running

  - name: max
    summary: Finds the largest element.
    <<: *reduction
    methods: [max]

  - name: mean
    summary: Averages the elements.
    <<: *average
    methods: [mean]

  - name: min
    summary: Finds the smallest element.
    <<: *reduction
    methods: [min]

  - name: prod
    summary: Multiplies the elements together.
    <<: *total

  - name: std
    summary: Measures the standard deviation.
    <<: *spread

  - name: sum
    summary: Adds up the elements.
    <<: *total
    methods: [sum]

  - name: var
    summary: Measures the variance.
    <<: *spread

description: Products of vectors and matrices.

x-shapes:
  - &T1 {name: T1, type: type, allowed: [numeric]}
  - &T2 {name: T2, type: type, allowed: [numeric]}
  - &product
    inputs: [{name: x1, type: T1}, {name: x2, type: T2}]
    outputs: [{name: out, type: any}]

ops:
  - name: matmul
    summary: Multiplies the matrices in the last two axes.
    <<: *product
    signature: (x1, x2, /)
    methods: [__matmul__, __rmatmul__]
    attrs: [*T1, *T2]

  - name: matrix_transpose
    summary: Swaps the last two axes.
    signature: (x, /)
    inputs: [{name: x, type: T}]
    outputs: [{name: out, type: T}]
    attrs: [{name: T, type: type}]

  - name: tensordot
    summary: Multiplies two tensors, and sums over some of their axes.
    <<: *product
    signature: (x1, x2, /, *, axes)
    attrs:
      - name: axes
        type: int | list(list(int))
        default: 2
        description: How many of the axes that meet, or a list of axes for each tensor.
      - *T1
      - *T2

  - name: vecdot
    summary: Takes the dot products of the vectors along `axis`.
    <<: *product
    signature: (x1, x2, /, *, axis)
    attrs: [{name: axis, type: int, default: -1}, *T1, *T2]

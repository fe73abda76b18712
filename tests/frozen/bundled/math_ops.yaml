description: Arithmetic, comparisons and reductions.

ops:
  - name: AddV2
    summary: Adds `y` to `x`, element by element.
    description: The two shapes are broadcast against each other.
    endpoints: [add]
    inputs: &two_operands
      - {name: x, type: T, description: The left operand.}
      - {name: y, type: T, description: The right operand.}
    outputs: &same_dtype
      - {name: z, type: T, description: The result.}
    attrs: &numbers
      - &number {name: T, type: type, allowed: [float32, float64, int32, int64]}

  - name: Sub
    summary: Subtracts `y` from `x`, element by element.
    endpoints: [subtract, sub]
    <<: &binary {inputs: *two_operands, outputs: *same_dtype, attrs: *numbers}

  - name: Mul
    summary: Multiplies `x` by `y`, element by element.
    endpoints: [multiply, mul]
    <<: *binary

  - name: Maximum
    summary: Takes the larger of each pair of elements.
    <<: *binary

  - name: Minimum
    summary: Takes the smaller of each pair of elements.
    <<: *binary

  - name: SquaredDifference
    summary: Computes `(x - y) * (x - y)` in one step.
    <<: *binary

  - name: RealDiv
    summary: Divides `x` by `y`, element by element.
    endpoints: [divide]
    <<: *binary
    attrs: &floats
      - &float {name: T, type: type, allowed: [float32, float64]}

  - name: Pow
    summary: Raises each element of `x` to the power in `y`.
    <<: *binary
    attrs: *floats

  - name: Neg
    summary: Flips the sign of each element.
    endpoints: [negative]
    inputs: &one_operand
      - {name: x, type: T, description: The values.}
    outputs: &result
      - {name: y, type: T, description: A tensor shaped like `x`.}
    attrs: *numbers

  - name: Abs
    summary: Drops the sign of each element.
    inputs: *one_operand
    outputs: *result
    attrs: *numbers

  - name: Exp
    summary: Raises e to the power of each element.
    <<: &unary {inputs: *one_operand, outputs: *result, attrs: *floats}

  - name: Log
    summary: Takes the natural logarithm of each element.
    <<: *unary

  - name: Sqrt
    summary: Takes the square root of each element.
    <<: *unary

  - name: Tanh
    summary: Takes the hyperbolic tangent of each element.
    <<: *unary

  - name: Sigmoid
    summary: Squashes each element to `1 / (1 + exp(-x))`.
    <<: *unary

  - name: Reciprocal
    summary: Divides one by each element.
    <<: *unary

  - name: Inv
    summary: Divides one by each element.
    deprecated: Use `reciprocal`, which cannot be mistaken for a matrix inverse.
    <<: *unary

  - name: Equal
    summary: Tells where `x` equals `y`.
    <<: &comparison
      inputs: *two_operands
      outputs:
        - {name: z, type: bool, description: One answer per pair of elements.}
      attrs: *numbers

  - name: Less
    summary: Tells where `x` is below `y`.
    <<: *comparison

  - name: Greater
    summary: Tells where `x` is above `y`.
    <<: *comparison

  - name: SelectV2
    summary: Picks from `t` where `condition` holds, and from `e` elsewhere.
    endpoints: [where]
    inputs:
      - {name: condition, type: bool, description: Which side to pick.}
      - {name: t, type: T, rename_to: x, description: The values for true.}
      - {name: e, type: T, rename_to: y, description: The values for false.}
    outputs:
      - {name: output, type: T, description: The picked values.}
    attrs:
      - {name: T, type: type}

  - name: AddN
    summary: Adds up a list of tensors of one shape.
    inputs:
      - {name: inputs, type: T, count: N, description: The terms.}
    outputs:
      - {name: sum, type: T, description: Their sum.}
    attrs:
      - {name: N, type: int, minimum: 1}
      - *number

  - name: MatMul
    summary: Multiplies two matrices.
    description: |
      ```python
      mat_mul([[1.0, 2.0]], [[3.0], [4.0]])  # [[11.0]]
      ```
    endpoints: [mat_mul, linalg.matmul]
    inputs:
      - {name: a, type: T, description: An m by k matrix.}
      - {name: b, type: T, description: A k by n matrix.}
    outputs:
      - {name: product, type: T, description: An m by n matrix.}
    attrs:
      - name: transpose_a
        type: bool
        default: false
        description: Whether to transpose `a` first.
      - name: transpose_b
        type: bool
        default: false
        description: Whether to transpose `b` first.
      - *number

  - name: Cast
    summary: Converts each element to `DstT`.
    description: A float that becomes an int loses its fraction.
    inputs:
      - {name: x, type: SrcT, description: The values.}
    outputs:
      - {name: y, type: DstT, description: A tensor shaped like `x`.}
    attrs:
      - {name: SrcT, type: type}
      - {name: DstT, type: type, rename_to: dtype, description: The dtype to convert to.}

  - name: Sum
    summary: Adds up `input` along `reduction_indices`.
    <<: &reduction
      inputs:
        - {name: input, type: T, rename_to: x, description: The values.}
        - name: reduction_indices
          type: Tidx
          rename_to: axis
          description: An axis or a list of them; negative ones count from the end.
      outputs:
        - {name: output, type: T, description: The reduced values.}
    attrs:
      - &keep_dims
        name: keep_dims
        type: bool
        default: false
        rename_to: keepdims
        description: Whether reduced axes stay, with size 1.
      - *number
      - &index {name: Tidx, type: type, allowed: [int32, int64], default: int32}

  - name: Mean
    summary: Averages `input` along `reduction_indices`.
    <<: *reduction
    attrs: [*keep_dims, *float, *index]

  - name: Max
    summary: Finds the largest values of `input` along `reduction_indices`.
    <<: *reduction
    attrs: [*keep_dims, *number, *index]

  - name: ArgMax
    summary: Finds where the largest values lie along `dimension`.
    description: Of equal values, the first wins.
    endpoints: [argmax, {name: arg_max, deprecated: true}]
    inputs:
      - {name: input, type: T, rename_to: x, description: The values.}
      - {name: dimension, type: Tidx, rename_to: axis, description: The axis to search.}
    outputs:
      - {name: output, type: output_type, description: The positions.}
    attrs:
      - *number
      - *index
      - name: output_type
        type: type
        allowed: [int32, int64]
        default: int64
        description: The dtype of the positions.

  - name: Cumsum
    summary: Keeps a running total along `axis`.
    description: |
      For `[a, b, c]`:

      | `exclusive` | `reverse` | Result                  |
      | ----------- | --------- | ----------------------- |
      | false       | false     | `[a, a + b, a + b + c]` |
      | true        | false     | `[0, a, a + b]`         |
      | false       | true      | `[a + b + c, b + c, c]` |
      | true        | true      | `[b + c, c, 0]`         |
    inputs:
      - {name: x, type: T, description: The values.}
      - {name: axis, type: Tidx, description: The axis to run along.}
    outputs:
      - {name: out, type: T, description: A tensor shaped like `x`.}
    attrs:
      - name: exclusive
        type: bool
        default: false
        description: Whether each total leaves out its own element.
      - {name: reverse, type: bool, default: false, description: Whether to start at the end.}
      - *number
      - *index

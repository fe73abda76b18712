description: Making, reshaping, joining and cutting tensors.

ops:
  - name: Const
    summary: Makes a tensor that holds `value`.
    endpoints: [constant]
    outputs:
      - {name: output, type: dtype, description: The tensor.}
    attrs:
      - {name: value, type: tensor, description: The data.}
      - {name: dtype, type: type, description: The dtype of the data.}

  - name: Identity
    summary: Passes a tensor on unchanged.
    inputs:
      - &x {name: input, type: T, rename_to: x, description: The tensor.}
    outputs: &same_values
      - {name: output, type: T, description: The same values.}
    attrs:
      - &any {name: T, type: type}

  - name: EnsureShape
    summary: Passes a tensor on, and fails unless it has `shape`.
    inputs: [*x]
    outputs: *same_values
    attrs:
      - {name: shape, type: shape, description: "The sizes, with `None` for any size."}
      - *any

  - name: Shape
    summary: Gives the size of each axis.
    inputs: [*x]
    outputs:
      - {name: output, type: out_type, description: A vector with one size per axis.}
    attrs:
      - *any
      - name: out_type
        type: type
        allowed: [int32, int64]
        default: int32
        description: The dtype of the sizes.

  - name: Reshape
    summary: Gives the elements of `tensor` another shape, in row-major order.
    inputs:
      - {name: tensor, type: T, rename_to: x, description: The tensor.}
      - {name: shape, type: Tshape, description: The new sizes; one may be -1 for the rest.}
    outputs: *same_values
    attrs:
      - *any
      - &index {name: Tshape, type: type, allowed: [int32, int64], default: int32}

  - name: Transpose
    summary: Puts the axes in another order.
    inputs:
      - {name: x, type: T, description: The tensor.}
      - {name: perm, type: Tperm, description: "For each new axis, the old one."}
    outputs:
      - {name: y, type: T, description: The same values.}
    attrs: [*any, {<<: *index, name: Tperm}]

  - name: ExpandDims
    summary: Inserts an axis of size 1.
    inputs:
      - *x
      - {name: dim, type: Tdim, rename_to: axis, description: Where the new axis goes.}
    outputs: *same_values
    attrs: [*any, {<<: *index, name: Tdim}]

  - name: Squeeze
    summary: Removes axes of size 1.
    inputs: [*x]
    outputs: *same_values
    attrs:
      - *any
      - name: squeeze_dims
        type: list(int)
        default: []
        rename_to: axes
        description: The axes to remove; if empty, all of size 1.

  - name: Fill
    summary: Makes a tensor whose elements all equal `value`.
    inputs:
      - {name: dims, type: index_type, rename_to: shape, description: The sizes.}
      - {name: value, type: T, description: A scalar.}
    outputs:
      - {name: output, type: T, description: The filled tensor.}
    attrs: [*any, {<<: *index, name: index_type}]

  - name: ConcatV2
    summary: Joins tensors end to end along `axis`.
    endpoints: [concat]
    inputs:
      - name: values
        type: T
        count: N
        description: Tensors whose other axes have equal sizes.
      - {name: axis, type: Tidx, description: The axis that grows.}
    outputs:
      - {name: output, type: T, description: The joined tensor.}
    attrs:
      - {name: N, type: int, minimum: 2}
      - *any
      - {<<: *index, name: Tidx}

  - name: Split
    summary: Cuts `value` into equal parts along `split_dim`.
    arg_order: [value, split_dim]
    inputs:
      - {name: split_dim, type: int32, rename_to: axis, description: The axis to cut.}
      - {name: value, type: T, rename_to: x, description: The tensor.}
    outputs:
      - {name: output, type: T, count: num_split, description: The parts.}
    attrs:
      - name: num_split
        type: int
        minimum: 1
        description: How many parts; it must divide the size of the axis.
      - *any

  - name: Pack
    summary: Stacks tensors of one shape along a new axis.
    endpoints: [stack]
    inputs:
      - {name: values, type: T, count: N, description: The layers.}
    outputs:
      - {name: output, type: T, description: A tensor with one more axis.}
    attrs:
      - {name: N, type: int, minimum: 1}
      - *any
      - {name: axis, type: int, default: 0, description: Where the new axis goes.}

  - name: Unpack
    summary: Takes a tensor apart along `axis`, undoing `stack`.
    endpoints: [unstack]
    inputs:
      - {name: value, type: T, rename_to: x, description: The tensor.}
    outputs:
      - {name: output, type: T, count: num, description: The layers.}
    attrs:
      - {name: num, type: int, minimum: 0, description: The size of the axis.}
      - *any
      - {name: axis, type: int, default: 0, description: The axis that goes away.}

  - name: GatherV2
    summary: Picks slices of `params` by position.
    endpoints: [gather]
    inputs:
      - {name: params, type: Tparams, rename_to: x, description: The tensor to pick from.}
      - {name: indices, type: Tindices, description: "Positions along `axis`, from 0."}
      - {name: axis, type: Taxis, description: The axis to pick along.}
    outputs:
      - name: output
        type: Tparams
        description: A tensor in which the axes of `indices` replace `axis`.
    attrs:
      - {name: Tparams, type: type}
      - {name: Tindices, type: type, allowed: [int32, int64]}
      - {name: Taxis, type: type, allowed: [int32, int64]}

  - name: OneHot
    summary: Turns each position into a row that is `on_value` only there.
    description: A position outside the row gives a row of `off_value`.
    inputs:
      - {name: indices, type: TI, description: The positions.}
      - {name: depth, type: int32, description: The length of a row.}
      - {name: on_value, type: T, description: A scalar for the position.}
      - {name: off_value, type: T, description: A scalar for the rest.}
    outputs:
      - {name: output, type: T, description: A tensor with one more axis than `indices`.}
    attrs:
      - {name: axis, type: int, default: -1, description: Where the rows' axis goes.}
      - *any
      - {name: TI, type: type, allowed: [int32, int64], default: int64}

  - name: Pad
    summary: Surrounds a tensor with zeros.
    inputs:
      - *x
      - name: paddings
        type: Tpaddings
        description: For each axis, how many zeros go before and after.
    outputs:
      - {name: output, type: T, description: The padded tensor.}
    attrs: [*any, {<<: *index, name: Tpaddings}]

description: Moving elements about without changing them.

x-shapes:
  - &T {name: T, type: type}
  - &axes {name: axis, type: int | list(int)}
  - &any_axis
    name: axis
    type: int
    optional: true
    description: Without one, the tensor is flattened first.
  - &moved
    inputs: [&x {name: x, type: T}]
    outputs: [{name: out, type: T}]
  - &indices {name: indices, type: I, description: Positions along `axis`.}
  - &I {name: I, type: type, allowed: [integer]}
  - &joined
    signature: (arrays, /, *, axis)
    inputs: [{name: arrays, type: dtypes}]
    outputs: [{name: out, type: any}]

ops:
  - name: broadcast_arrays
    summary: Stretches tensors to the one shape that suits them all.
    signature: (*arrays)
    inputs: [{name: arrays, type: dtypes}]
    outputs: [{name: stretched, type: dtypes, tuple: true}]
    attrs: [{name: dtypes, type: list(type)}]

  - name: broadcast_shapes
    summary: Gives the one shape that all these stretch to.
    signature: (*shapes)
    outputs: [{name: shape, type: value(list(int))}]
    attrs: [{name: shapes, type: list(list(int))}]

  - name: broadcast_to
    summary: Stretches a tensor to `shape`.
    <<: *moved
    signature: (x, /, shape)
    attrs: [{name: shape, type: list(int)}, *T]

  - name: concat
    summary: Joins tensors end to end along `axis`, or flattened if that is `None`.
    <<: *joined
    attrs:
      - {name: axis, type: int | none, default: 0}
      - &several {name: dtypes, type: list(type), minimum: 1}

  - name: stack
    summary: Lays tensors of one shape side by side along a new axis.
    <<: *joined
    attrs: [{name: axis, type: int, default: 0}, *several]

  - name: unstack
    summary: Takes a tensor apart along `axis`.
    signature: (x, /, *, axis)
    output_count: false
    inputs: [*x]
    outputs: [{name: parts, type: T, variadic: true, tuple: true}]
    attrs: [{name: axis, type: int, default: 0}, *T]

  - name: expand_dims
    summary: Inserts axes of size 1.
    <<: *moved
    signature: (x, /, axis)
    attrs: [*axes, *T]

  - name: squeeze
    summary: Removes axes of size 1.
    <<: *moved
    signature: (x, /, axis)
    attrs: [*axes, *T]

  - name: flip
    summary: Reverses some axes, or all of them.
    <<: *moved
    signature: (x, /, *, axis)
    attrs: [{<<: *axes, optional: true}, *T]

  - name: moveaxis
    summary: Puts some axes in new places, and keeps the others in order.
    <<: *moved
    signature: (x, source, destination, /)
    attrs: [{<<: *axes, name: source}, {<<: *axes, name: destination}, *T]

  - name: permute_dims
    summary: Puts the axes in the order of `axes`.
    <<: *moved
    signature: (x, /, axes)
    attrs: [{name: axes, type: list(int)}, *T]

  - name: repeat
    summary: Repeats each element where it stands.
    <<: *moved
    signature: (x, repeats, /, *, axis)
    inputs:
      - *x
      - {name: repeats, type: I, scalars: [int], description: "A count, or one for each."}
    attrs: [*any_axis, *T, *I]

  - name: reshape
    summary: Gives the elements another shape, in which one size may be -1.
    <<: *moved
    signature: (x, /, shape, *, copy)
    methods: [reshape]
    attrs:
      - {name: shape, type: list(int)}
      - {name: copy, type: bool | none, default: null}
      - *T

  - name: roll
    summary: Shifts elements along, and brings those that fall off back in at the start.
    <<: *moved
    signature: (x, /, shift, *, axis)
    attrs: [{<<: *axes, name: shift}, {<<: *axes, optional: true}, *T]

  - name: tile
    summary: Repeats the whole tensor along each axis.
    <<: *moved
    signature: (x, repetitions, /)
    attrs: [{name: repetitions, type: list(int)}, *T]

  - name: take
    summary: Picks slices by their position.
    <<: *moved
    signature: (x, indices, /, *, axis)
    inputs: [*x, *indices]
    attrs: [*any_axis, *T, *I]

  - name: take_along_axis
    summary: Picks one element for each of `indices`, as after `argsort`.
    <<: *moved
    signature: (x, indices, /, *, axis)
    inputs: [*x, *indices]
    attrs: [{name: axis, type: int, default: -1}, *T, *I]

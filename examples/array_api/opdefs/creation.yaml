description: Making tensors.

x-shapes:
  - &dtype {name: dtype, type: type, optional: true, description: The result's dtype.}
  - &device {name: device, type: string, allowed: [cpu], optional: true}
  - &copy
    name: copy
    type: bool | none
    default: null
    description: Whether to copy the data; `None` copies only if that is needed.
  - &shape {name: shape, type: int | list(int), description: The size of each axis.}
  - &fill {name: fill_value, type: number, description: The value of every element.}
  - &k {name: k, type: int, default: 0, description: How far above the main diagonal.}
  - &made
    outputs: [{name: out, type: any}]
  - &sized
    <<: *made
    signature: (shape, *, dtype, device)
    attrs: [*shape, *dtype, *device]
  - &like
    <<: *made
    signature: (x, /, *, dtype, device)
    inputs: [{name: x, type: any, description: The tensor whose shape to take.}]
    attrs: [*dtype, *device]
  - &triangle
    signature: (x, /, *, k)
    inputs: [{name: x, type: T, description: Matrices in the last two axes.}]
    outputs: [{name: out, type: T}]
    attrs: [*k, {name: T, type: type}]

ops:
  - name: asarray
    summary: Makes a tensor from numbers, nested lists or an array.
    <<: *made
    signature: (obj, /, *, dtype, device, copy)
    attrs:
      # Not an input, which would get a dtype of its own before `dtype` applied.
      - {name: obj, type: object(object), description: The data.}
      - *dtype
      - *device
      - *copy

  - name: from_dlpack
    summary: Makes a tensor from another library's array.
    <<: *made
    signature: (x, /, *, device, copy)
    attrs:
      - {name: x, type: object(object), description: Anything that has `__dlpack__`.}
      - *device
      - *copy

  - name: arange
    summary: Counts from `start` up to `stop`, or from zero up to `start`.
    <<: *made
    signature: (start, /, stop, step, *, dtype, device)
    attrs:
      - {name: start, type: int | float}
      - {name: stop, type: int | float, optional: true}
      - {name: step, type: int | float, default: 1}
      - *dtype
      - *device

  - name: linspace
    summary: Spreads `num` values evenly from `start` to `stop`.
    <<: *made
    signature: (start, stop, /, num, *, dtype, device, endpoint)
    attrs:
      - {name: start, type: number}
      - {name: stop, type: number}
      - {name: num, type: int, minimum: 0}
      - {name: endpoint, type: bool, default: true, description: Whether `stop` is one.}
      - *dtype
      - *device

  - name: eye
    summary: Makes a matrix with ones on a diagonal, and zeros elsewhere.
    <<: *made
    signature: (n_rows, n_cols, /, *, k, dtype, device)
    attrs:
      - {name: n_rows, type: int, minimum: 0}
      - {name: n_cols, type: int, minimum: 0, optional: true}
      - *k
      - *dtype
      - *device

  - name: full
    summary: Makes a tensor that holds one value everywhere.
    <<: *made
    signature: (shape, fill_value, *, dtype, device)
    attrs: [*shape, *fill, *dtype, *device]

  - name: full_like
    summary: Makes a tensor like `x` that holds one value everywhere.
    <<: *like
    signature: (x, /, fill_value, *, dtype, device)
    attrs: [*fill, *dtype, *device]

  - name: meshgrid
    summary: Turns one vector per axis into the coordinates of every grid point.
    signature: (*arrays, indexing)
    inputs: [{name: arrays, type: T, count: N}]
    outputs: [{name: grids, type: T, count: N, tuple: true}]
    attrs:
      - {name: N, type: int}
      - {name: T, type: type, allowed: [numeric]}
      - name: indexing
        type: string
        allowed: [xy, ij]
        default: xy
        description: With `xy`, the first two axes change places.

  - name: empty
    summary: Makes a tensor, and leaves its elements unset.
    <<: *sized

  - name: empty_like
    summary: Makes a tensor like `x`, and leaves its elements unset.
    <<: *like

  - name: ones
    summary: Makes a tensor of ones.
    <<: *sized

  - name: ones_like
    summary: Makes a tensor of ones like `x`.
    <<: *like

  - name: zeros
    summary: Makes a tensor of zeros.
    <<: *sized

  - name: zeros_like
    summary: Makes a tensor of zeros like `x`.
    <<: *like

  - name: tril
    summary: Zeroes what lies above a diagonal.
    <<: *triangle

  - name: triu
    summary: Zeroes what lies below a diagonal.
    <<: *triangle

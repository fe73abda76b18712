description: Asking about dtypes, and changing them.

ops:
  - name: astype
    summary: Converts each element to `dtype`.
    signature: (x, dtype, /, *, copy, device)
    methods: [astype]
    inputs: [{name: x, type: any}]
    outputs: [{name: out, type: dtype}]
    attrs:
      - {name: dtype, type: type}
      - {name: copy, type: bool, default: true, description: Whether to always copy.}
      - {name: device, type: string, allowed: [cpu], optional: true}

  - name: can_cast
    summary: Tells whether `to` can hold every value of another dtype.
    signature: (from, to, /)
    outputs: [{name: answer, type: value(bool)}]
    attrs:
      - {name: from, type: type | object(tiny.Tensor)}
      - {name: to, type: type}

  - name: finfo
    summary: Gives the limits of a float dtype.
    signature: (type, /)
    outputs: [{name: info, type: value(object(tiny.FloatInfo))}]
    attrs: &dtype_or_tensor
      - {name: type, type: type | object(tiny.Tensor)}

  - name: iinfo
    summary: Gives the limits of an integer dtype.
    signature: (type, /)
    outputs: [{name: info, type: value(object(tiny.IntegerInfo))}]
    attrs: *dtype_or_tensor

  - name: isdtype
    summary: Tells whether `dtype` is of a kind, such as `real floating`, or one of several.
    signature: (dtype, kind)
    outputs: [{name: answer, type: value(bool)}]
    attrs:
      - {name: dtype, type: type}
      - {name: kind, type: type | string | list(type | string)}

  - name: result_type
    summary: Gives the dtype that arithmetic on all these would have.
    signature: (*arrays_and_dtypes)
    outputs: [{name: dtype, type: value(type)}]
    attrs:
      - name: arrays_and_dtypes
        type: list(type | number | object(tiny.Tensor))
        minimum: 1

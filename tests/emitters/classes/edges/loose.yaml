# Written by hand, so these say less than TensorFlow's ops do, or something else.
module: deep.er
ops:
  - name: AddN
    endpoints: [Total, choices.Sum]
    inputs: [{name: terms, type: any, variadic: true}]
    outputs: [{name: total, type: any}]

  - name: Unique
    inputs: [{name: builder, type: any}]
    outputs: [{name: values, type: any}, {name: positions, type: int32}]

  - name: Abs
    inputs: [{name: x, type: any}]
    outputs: [{name: y, type: any}]
    attrs: [{name: misspelt, type: int, default: 1}]

  - name: Neg
    inputs: [{name: x, type: any}]
    outputs: [{name: y, type: any}, {name: extra, type: any}]

  - name: IdentityN
    inputs: [{name: x, type: any, variadic: true}]
    outputs: [{name: not_a_list, type: any}]

  - name: Unregistered
    inputs: [{name: x, type: any}]
    outputs: [{name: y, type: any}]

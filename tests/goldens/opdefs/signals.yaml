description: Ops as `gen-ops import torch` describes them, with a maintainer's overrides.
ops:
  - name: amplify
    domain: signals
    order: (input, g, *, dtype)
    inputs: [{name: input, type: any}]
    outputs: [{name: output, type: any}]
    attrs:
      - {name: g, type: float, default: 2.0}
      - {name: dtype, type: type, default: float32}
  - name: mute_
    domain: signals
    order: (x, from, mask, to)
    inputs:
      - {name: x, type: any, ref: true}
      - {name: mask, type: any | none}
    attrs:
      - {name: from, type: int | object(torch.SymInt)}
      - {name: to, type: int, optional: true}
  - name: span
    domain: signals
    overload: dim
    order: (x, dims)
    inputs: [{name: x, type: any}]
    outputs: [{name: low, type: any}, {name: high, type: any}]
    attrs: [{name: dims, type: list(int), default: [0]}]
  - name: chunk
    domain: signals
    order: (parts, mode)
    output_count: false
    inputs: [{name: parts, type: any, variadic: true}]
    outputs: [{name: output, type: any, variadic: true}]
    attrs: [{name: mode, type: string, default: even, allowed: [even, greedy]}]
  - name: length
    domain: signals
    order: (x)
    inputs: [{name: x, type: any}]
    outputs: [{name: output, type: value(int)}]
overrides:
  - name: amplify
    summary: Multiplies `input` by `g`.
    endpoints: [amplify, {name: louder, deprecated: true}]
    inputs: [{name: input, rename_to: signal, description: The samples.}]
    attrs: [{name: g, rename_to: gain}]
  - name: length
    visibility: hidden

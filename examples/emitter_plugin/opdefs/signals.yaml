ops:
  - name: amplify
    domain: dsp
    order: (gain, input, *, clip)
    inputs: [{name: input, type: any}]
    outputs: [{name: output, type: any}]
    attrs:
      - {name: gain, type: float}
      - {name: clip, type: bool, default: false}
overrides:
  - name: amplify
    endpoints: [boost]
    signature: (input, gain, *, clip)
    inputs: [{name: input, rename_to: x}]
    attrs: [{name: clip, rename_to: saturate}]

# The import writes signals.yaml beside this file, and leaves this one alone.
overrides:
  - name: amplify
    summary: Multiplies a signal by one `gain`.

  - name: amplify
    overload: Tensor
    endpoints: [shape]
    summary: Multiplies each sample by its own `gain`.
    inputs:
      - {name: gain, rename_to: envelope}

  - name: mute
    summary: Sets a stretch of samples to zero, in place.
    signature: (x, /, *, from, to)
    attrs:
      - {name: from, default: 0, description: The first sample to mute.}
      - {name: to, description: The sample to stop before.}

  - name: span
    summary: Finds the lowest and the highest sample.

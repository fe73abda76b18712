# Overrides change the Python API and leave the engine's ops as they are.
overrides:
  - name: Const
    attrs:
      - {name: dtype, default: float32}

  - name: Conv2D
    attrs:
      - {name: strides, default: [1, 1, 1, 1]}
      - {name: padding, default: SAME}

  - name: MaxPool
    description_suffix: The defaults halve the height and the width.
    attrs:
      - {name: ksize, rename_to: window, default: [1, 2, 2, 1]}
      - {name: strides, default: [1, 2, 2, 1]}
      - {name: padding, default: VALID}

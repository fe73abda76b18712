description: The layers of neural networks.

ops:
  - name: Relu
    summary: Replaces negative values by zero.
    inputs: &features
      - {name: features, type: T, rename_to: x, description: The values.}
    outputs: &activations
      - {name: activations, type: T, description: A tensor shaped like `features`.}
    attrs:
      - &float {name: T, type: type, allowed: [float32, float64]}

  - name: LeakyRelu
    summary: Scales negative values by `alpha`.
    inputs: *features
    outputs: *activations
    attrs:
      - {name: alpha, type: float, default: 0.2, description: The slope below zero.}
      - *float

  - name: Softmax
    summary: Turns scores into probabilities along the last axis.
    inputs: &logits
      - {name: logits, type: T, description: The scores.}
    outputs:
      - {name: softmax, type: T, description: Rows that each add up to 1.}
    attrs: [*float]

  - name: LogSoftmax
    summary: Takes the logarithm of `softmax`, without losing small values.
    inputs: *logits
    outputs:
      - {name: logsoftmax, type: T, description: A tensor shaped like `logits`.}
    attrs: [*float]

  - name: SoftmaxCrossEntropyWithLogits
    summary: Measures how far the softmax of `features` is from `labels`.
    endpoints: [softmax_cross_entropy]
    inputs:
      - name: features
        type: T
        rename_to: logits
        description: Scores, with a row per example and a column per class.
      - {name: labels, type: T, description: The right probabilities.}
    outputs:
      - {name: loss, type: T, description: The loss of each example.}
      - name: backprop
        type: T
        rename_to: gradient
        description: How each loss changes with `features`.
    attrs: [*float]

  - name: BiasAdd
    summary: Adds one number to each channel.
    inputs:
      - {name: value, type: T, rename_to: x, description: A tensor of two or more axes.}
      - {name: bias, type: T, description: A vector with a number per channel.}
    outputs:
      - {name: output, type: T, description: A tensor shaped like `value`.}
    attrs:
      - *float
      - &data_format
        name: data_format
        type: string
        allowed: [NHWC, NCHW]
        default: NHWC
        description: Whether channels are the last axis or the second.

  - name: TopKV2
    summary: Finds the `k` largest values along the last axis.
    description: Of equal values, the earlier comes first.
    endpoints: [top_k]
    inputs:
      - {name: input, type: T, rename_to: x, description: The values.}
      - {name: k, type: int32, description: How many to find.}
    outputs:
      - {name: values, type: T, description: The largest values.}
      - {name: indices, type: int32, description: Where each one lies.}
    attrs:
      - name: sorted
        type: bool
        default: true
        description: Whether they must come largest first.
      - {name: T, type: type, allowed: [float32, float64, int32, int64]}

  - name: Conv2D
    summary: Slides filters over a batch of images.
    description: |
      `padding` decides what happens at the edges:

      - `SAME` adds zeros, so that a stride of 1 keeps the height and width.
      - `VALID` uses only the places where a filter fits.
    inputs:
      - {name: input, type: T, rename_to: x, description: Images laid out as `data_format` says.}
      - name: filter
        type: T
        rename_to: filters
        description: Weights shaped [height, width, channels in, channels out].
    outputs:
      - {name: output, type: T, description: Images with a channel per filter.}
    attrs:
      - *float
      - &strides
        name: strides
        type: list(int)
        minimum: 4
        description: The step along each axis of `input`; 1 for batch and channels.
      - &padding
        name: padding
        type: string
        allowed: [SAME, VALID]
        description: How to treat the edges.
      - *data_format
      - name: dilations
        type: list(int)
        default: [1, 1, 1, 1]
        description: The gap between a filter's taps, in the form of `strides`.

  - name: MaxPool
    summary: Keeps the largest value in each window of a batch of images.
    inputs:
      - name: input
        type: T
        rename_to: x
        description: Images shaped [batch, height, width, channels].
    outputs:
      - {name: output, type: T, description: Images with a pixel per window.}
    attrs:
      - *float
      - name: ksize
        type: list(int)
        minimum: 4
        description: The window's size along each axis; 1 for batch and channels.
      - *strides
      - *padding

ops:
  - name: Defaults
    attrs:
      - {name: text, type: string, default: "a\"\\??/ é 张\n1\x01" }
      - {name: bytes, type: string, default: !!binary AP9hAA==}
      - name: long_text
        type: string
        default: Words that go on for more than one line ??= of a header, so that they must be split\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\\
      - {name: texts, type: list(string), default: [a, "b\0c"]}
      - {name: least, type: int, default: -9223372036854775808}
      - {name: narrow, type: list(int), default: [-2147483648, 0]}
      - {name: wide, type: list(int), default: [-9223372036854775808, 4294967296]}
      - name: floats
        type: list(float)
        default: [0.1, 1, -0.0, inf, -inf, nan, 1e-45, 1e-60, 3.4028235e38, 16777217,
                  7.038531e-26, 1.00000005960464478]
      - {name: flags, type: list(bool), default: [true, false]}
      - {name: dtypes, type: list(type), default: [float16, float64, quint8]}
      - {name: scalar, type: shape, default: []}
      - {name: shapes, type: list(shape), default: [[], null, [0], [-1, 3]]}
      - {name: nothing, type: list(tensor), default: []}
      - name: tensors
        type: list(tensor)
        default:
          - {dtype: float32, shape: [], values: [0.1]}
          - {dtype: float64, shape: [2, 1], values: [0.1, -inf]}
          - {dtype: float16, shape: [2], values: [1.5, 65504]}
          - {dtype: bfloat16, shape: [2], values: [1.5, -2]}
          - {dtype: uint64, shape: [1], values: [18446744073709551615]}
          - {dtype: int8, shape: [0], values: []}
          - {dtype: qint32, shape: [2], values: [-7, 7]}
          - {dtype: complex64, shape: [2], values: [1+2j, -1j]}
          - {dtype: bool, shape: [2], values: [true, false]}
          - {dtype: string, shape: [2], values: ["", "a\0"]}

  - name: Optional
    attrs:
      - {name: level, type: int, optional: true}
      - {name: tags, type: list(string), optional: true}
      - {name: mode, type: string, default: soft}
      - {name: sizes, type: list(int), default: [1, 2]}

description: Functions that treat each element by itself. Two operands are broadcast.

# An `x-` key is free for one's own use. Here it holds the shapes that the ops share.
x-shapes:
  - &unary
    signature: (x, /)
    inputs: [{name: x, type: T}]
    outputs: [{name: out, type: T}]
    attrs: [{name: T, type: type, allowed: [numeric]}]
  - &unary_float
    <<: *unary
    attrs: [{name: T, type: type, allowed: [floating, complex]}]
  - &unary_real
    <<: *unary
    attrs: [{name: T, type: type, allowed: [integer, floating]}]
  - &unary_bits
    <<: *unary
    attrs: [{name: T, type: type, allowed: [integer, bool]}]
  - &unary_bool
    <<: *unary
    attrs: [{name: T, type: type, allowed: [bool]}]
  - &part
    <<: *unary
    outputs: &promoted [{name: out, type: any}]
  - &test
    <<: *unary
    outputs: &answers [{name: out, type: bool}]
  - &binary
    signature: (x1, x2, /)
    inputs:
      - {name: x1, type: T1, scalars: [int, float, complex]}
      - {name: x2, type: T2, scalars: [int, float, complex]}
    outputs: *promoted
    attrs:
      - {name: T1, type: type, allowed: [numeric]}
      - {name: T2, type: type, allowed: [numeric]}
  - &binary_real
    <<: *binary
    inputs:
      - {name: x1, type: T1, scalars: [int, float]}
      - {name: x2, type: T2, scalars: [int, float]}
    attrs:
      - {name: T1, type: type, allowed: [integer, floating]}
      - {name: T2, type: type, allowed: [integer, floating]}
  - &binary_float
    <<: *binary_real
    attrs:
      - {name: T1, type: type, allowed: [floating]}
      - {name: T2, type: type, allowed: [floating]}
  - &binary_bits
    <<: *binary
    inputs:
      - {name: x1, type: T1, scalars: [bool, int]}
      - {name: x2, type: T2, scalars: [bool, int]}
    attrs:
      - {name: T1, type: type, allowed: [integer, bool]}
      - {name: T2, type: type, allowed: [integer, bool]}
  - &binary_bool
    signature: (x1, x2, /)
    inputs:
      - {name: x1, type: bool, scalars: [bool]}
      - {name: x2, type: bool, scalars: [bool]}
    outputs: *answers
  - &ordering
    <<: *binary_real
    outputs: *answers
  - &equality
    signature: (x1, x2, /)
    inputs:
      - {name: x1, type: any, scalars: [bool, int, float, complex]}
      - {name: x2, type: any, scalars: [bool, int, float, complex]}
    outputs: *answers

ops:
  - name: clip
    summary: Keeps each element between `min` and `max`.
    signature: (x, /, min, max)
    methods: [clip]
    inputs:
      - {name: x, type: T}
      - {name: min, type: any, optional: true, scalars: [int, float]}
      - {name: max, type: any, optional: true, scalars: [int, float]}
    outputs: [{name: out, type: T}]
    attrs: [{name: T, type: type, allowed: [integer, floating]}]

  - name: abs
    summary: Gives each element's distance from zero.
    <<: *part
    methods: [__abs__]

  - name: acos
    summary: Finds the angle that has each element as its cosine.
    <<: *unary_float

  - name: acosh
    summary: Undoes `cosh`.
    <<: *unary_float

  - name: add
    summary: Adds `x2` to `x1`.
    <<: *binary
    methods: [__add__, __radd__]

  - name: asin
    summary: Finds the angle that has each element as its sine.
    <<: *unary_float

  - name: asinh
    summary: Undoes `sinh`.
    <<: *unary_float

  - name: atan
    summary: Finds the angle that has each element as its tangent.
    <<: *unary_float

  - name: atan2
    summary: Finds the angle of the point that lies `x2` across and `x1` up.
    <<: *binary_float

  - name: atanh
    summary: Undoes `tanh`.
    <<: *unary_float

  - name: bitwise_and
    summary: Keeps the bits that both operands have.
    <<: *binary_bits
    methods: [__and__, __rand__]

  - name: bitwise_invert
    summary: Flips every bit.
    <<: *unary_bits
    methods: [__invert__]

  - name: bitwise_left_shift
    summary: Moves the bits of `x1` up by `x2` places.
    <<: *binary_bits
    methods: [__lshift__, __rlshift__]

  - name: bitwise_or
    summary: Keeps the bits that either operand has.
    <<: *binary_bits
    methods: [__or__, __ror__]

  - name: bitwise_right_shift
    summary: Moves the bits of `x1` down by `x2` places.
    <<: *binary_bits
    methods: [__rshift__, __rrshift__]

  - name: bitwise_xor
    summary: Keeps the bits in which the operands differ.
    <<: *binary_bits
    methods: [__xor__, __rxor__]

  - name: ceil
    summary: Rounds up to a whole number.
    <<: *unary_real

  - name: conj
    summary: Flips the sign of each imaginary part.
    <<: *unary

  - name: copysign
    summary: Joins the size of `x1` with the sign of `x2`.
    <<: *binary_float

  - name: cos
    summary: Takes the cosine of angles in radians.
    <<: *unary_float

  - name: cosh
    summary: Takes the hyperbolic cosine.
    <<: *unary_float

  - name: divide
    summary: Divides `x1` by `x2`.
    <<: *binary
    methods: [__truediv__, __rtruediv__]

  - name: equal
    summary: Tells where the operands are the same.
    <<: *equality
    methods: [__eq__]

  - name: exp
    summary: Raises e to each element.
    <<: *unary_float

  - name: expm1
    summary: Gives `exp(x) - 1`, and stays precise near zero.
    <<: *unary_float

  - name: floor
    summary: Rounds down to a whole number.
    <<: *unary_real

  - name: floor_divide
    summary: Divides `x1` by `x2`, and rounds down.
    <<: *binary_real
    methods: [__floordiv__, __rfloordiv__]

  - name: greater
    summary: Tells where `x1` is above `x2`.
    <<: *ordering
    methods: [__gt__]

  - name: greater_equal
    summary: Tells where `x1` is at least `x2`.
    <<: *ordering
    methods: [__ge__]

  - name: hypot
    summary: Gives the long side of a right triangle from the other two.
    <<: *binary_float

  - name: imag
    summary: Takes the imaginary parts.
    <<: *part

  - name: isfinite
    summary: Tells which elements are neither infinite nor NaN.
    <<: *test

  - name: isinf
    summary: Tells which elements are infinite.
    <<: *test

  - name: isnan
    summary: Tells which elements are NaN.
    <<: *test

  - name: less
    summary: Tells where `x1` is below `x2`.
    <<: *ordering
    methods: [__lt__]

  - name: less_equal
    summary: Tells where `x1` is at most `x2`.
    <<: *ordering
    methods: [__le__]

  - name: log
    summary: Takes the logarithm to base e.
    <<: *unary_float

  - name: log10
    summary: Takes the logarithm to base 10.
    <<: *unary_float

  - name: log1p
    summary: Gives `log(1 + x)`, and stays precise near zero.
    <<: *unary_float

  - name: log2
    summary: Takes the logarithm to base 2.
    <<: *unary_float

  - name: logaddexp
    summary: Gives `log(exp(x1) + exp(x2))` without overflowing.
    <<: *binary_float

  - name: logical_and
    summary: Tells where both operands hold.
    <<: *binary_bool

  - name: logical_not
    summary: Swaps true and false.
    <<: *unary_bool

  - name: logical_or
    summary: Tells where at least one operand holds.
    <<: *binary_bool

  - name: logical_xor
    summary: Tells where exactly one operand holds.
    <<: *binary_bool

  - name: maximum
    summary: Takes the larger of each pair.
    <<: *binary_real

  - name: minimum
    summary: Takes the smaller of each pair.
    <<: *binary_real

  - name: multiply
    summary: Multiplies `x1` by `x2`.
    <<: *binary
    methods: [__mul__, __rmul__]

  - name: negative
    summary: Flips each sign.
    <<: *unary
    methods: [__neg__]

  - name: nextafter
    summary: Takes the smallest step from `x1` towards `x2`.
    <<: *binary_float

  - name: not_equal
    summary: Tells where the operands differ.
    <<: *equality
    methods: [__ne__]

  - name: positive
    summary: Gives the same values.
    <<: *unary
    methods: [__pos__]

  - name: pow
    summary: Raises `x1` to the power `x2`.
    <<: *binary
    methods: [__pow__, __rpow__]

  - name: real
    summary: Takes the real parts.
    <<: *part

  - name: reciprocal
    summary: Divides one by each element.
    <<: *unary_float

  - name: remainder
    summary: Gives what is left after `floor_divide`, with the sign of `x2`.
    <<: *binary_real
    methods: [__mod__, __rmod__]

  - name: round
    summary: Rounds to the nearest whole number, and halves to an even one.
    <<: *unary

  - name: sign
    summary: Scales each element that is not zero to a size of one.
    <<: *unary

  - name: signbit
    summary: Tells which elements have a minus sign, as -0.0 does.
    <<: *test

  - name: sin
    summary: Takes the sine of angles in radians.
    <<: *unary_float

  - name: sinh
    summary: Takes the hyperbolic sine.
    <<: *unary_float

  - name: sqrt
    summary: Takes the square root.
    <<: *unary_float

  - name: square
    summary: Multiplies each element by itself.
    <<: *unary

  - name: subtract
    summary: Takes `x2` away from `x1`.
    <<: *binary
    methods: [__sub__, __rsub__]

  - name: tan
    summary: Takes the tangent of angles in radians.
    <<: *unary_float

  - name: tanh
    summary: Takes the hyperbolic tangent.
    <<: *unary_float

  - name: trunc
    summary: Rounds towards zero.
    <<: *unary_real

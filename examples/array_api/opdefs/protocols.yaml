description: Ops that only a tensor's own methods call.

x-shapes:
  - &private
    visibility: hidden
    inputs: [{name: x, type: T}]
    attrs: [&T {name: T, type: type}]

ops:
  - name: getitem
    summary: Picks elements by index, slice or mask.
    <<: *private
    methods: [__getitem__]
    outputs: [{name: out, type: T}]
    attrs: [{name: key, type: object(object)}, *T]

  - name: to_bool
    summary: Gives the one element as a bool.
    <<: *private
    methods: [__bool__]
    outputs: [{name: value, type: value(bool)}]

  - name: to_int
    summary: Gives the one element as an int.
    <<: *private
    methods: [__int__]
    outputs: [{name: value, type: value(int)}]

  - name: to_float
    summary: Gives the one element as a float.
    <<: *private
    methods: [__float__]
    outputs: [{name: value, type: value(float)}]

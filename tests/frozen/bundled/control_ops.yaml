description: Branches and loops, whose bodies are functions.

ops:
  - name: If
    summary: Calls one of two functions on `input`.
    stateful: true
    inputs:
      - {name: cond, type: Tcond, description: A scalar that picks the branch.}
      - {name: input, type: Tin, rename_to: inputs, description: The branch's arguments.}
    outputs:
      - {name: output, type: Tout, description: What the branch returned.}
    attrs:
      - {name: Tcond, type: type, allowed: [bool]}
      - {name: Tin, type: list(type)}
      - name: Tout
        type: list(type)
        rename_to: dtypes
        description: The dtypes that both branches return.
      - {name: then_branch, type: func, description: Called if `cond` is true.}
      - {name: else_branch, type: func, description: Called if `cond` is false.}

  - name: While
    summary: Replaces `input` by `body` of it, for as long as `cond` of it holds.
    stateful: true
    inputs:
      - {name: input, type: T, rename_to: state, description: The values to start from.}
    outputs:
      - {name: output, type: T, description: The values at the end.}
    attrs:
      - {name: T, type: list(type)}
      - {name: cond, type: func, description: Takes the values and returns a bool scalar.}
      - {name: body, type: func, description: Takes the values and returns the next ones.}

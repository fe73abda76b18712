description: Ops that only TensorFlow can run.
ops:
  - name: AssignAddVariableOp
    stateful: true
    inputs: [{name: resource, type: resource}, {name: value, type: dtype}]
    attrs: [{name: dtype, type: type}]

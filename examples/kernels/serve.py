"""Runs the model that train_torch.py exported. It needs only onnxruntime."""

import lab
import onnxruntime
import spirals

options = onnxruntime.SessionOptions()
options.register_custom_ops_library(lab.library_path())
session = onnxruntime.InferenceSession("model.onnx", options)
spirals.report("onnxruntime", lambda x: session.run(None, {"x": x})[0])

"""Trains the classifier in PyTorch, and exports it to model.onnx."""

import lab.torch as ops
import spirals
import torch


class Classifier(torch.nn.Module):
    def __init__(self):
        super().__init__()
        first = {name: torch.tensor(w) for name, w in spirals.first_weights().items()}
        self.weights = torch.nn.ParameterDict(first)

    def forward(self, x):
        return spirals.logits(ops, self.weights, x)


model = Classifier()
x, labels = map(torch.tensor, spirals.points(300, seed=1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for _ in range(300):
    optimizer.zero_grad()
    ops.cross_entropy(model(x), labels).mean().backward()
    optimizer.step()
spirals.report("PyTorch", lambda x: model(torch.tensor(x)).detach().numpy())

rows = {0: torch.export.Dim.DYNAMIC}
torch.onnx.export(
    model.eval(), (x,), "model.onnx", dynamic_shapes=(rows,), verbose=False
)

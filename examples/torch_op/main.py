"""Run `make` first."""

import torch
from signal_ops import signals

x = signals.amplify(torch.tensor([1.0, -2.0, 3.0]))
signals.mute(x, from_=2)
print(x.tolist())

span = signals.span(signals.shape(x, envelope=torch.tensor([1.0, 0.5, 1.0])))
print(span.low.item(), span.high.item())

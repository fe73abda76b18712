"""Run `make` first."""

import torch
from signal_ops import signals

x = signals.amplify(torch.tensor([1.0, -2.0, 3.0]))
signals.mute(x, from_=2)
print(x.tolist())

envelope = torch.tensor([1.0, 0.5, 1.0])
low, high = signals.span(signals.shape(x, envelope=envelope))
print(low.item(), high.item())

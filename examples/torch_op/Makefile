torch := $(shell python -c "import importlib.util as u; print(*u.find_spec('torch').submodule_search_locations)")

signal_ops/signals.py: opdefs/signals.yaml opdefs/overrides.yaml
	gen-ops

opdefs/signals.yaml: signal_ops/kernels.so
	gen-ops import torch $< -o opdefs

signal_ops/kernels.so: kernels.cc
	mkdir -p signal_ops
	$(CXX) -std=c++20 -shared -fPIC -w -I$(torch)/include $< -o $@ -L$(torch)/lib -lc10 -ltorch_cpu

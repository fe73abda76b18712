torch := $(shell python -c "import importlib.util as u; print(*u.find_spec('torch').submodule_search_locations)")

all: signal_ops/kernels.so
	gen-ops

signal_ops/kernels.so: kernels.cc
	$(CXX) -std=c++20 -shared -fPIC -w -I$(torch)/include $< -o $@ -L$(torch)/lib -lc10 -ltorch_cpu

sysconfig = $(shell python -c "import tensorflow as tf; print(*tf.sysconfig.get_$(1)_flags())")

lab_ops/kernels.py: opdefs/kernels.yaml opdefs/overrides.yaml
	gen-ops

opdefs/kernels.yaml: lab_ops/kernels.so
	gen-ops import tensorflow $< -o opdefs

lab_ops/kernels.so: kernels.cc
	mkdir -p lab_ops
	$(CXX) -shared -fPIC -O2 -DNDEBUG -w $< -o $@ $(call sysconfig,compile) $(call sysconfig,link)

sysconfig = $(shell python -c "import tensorflow as tf; print(*tf.sysconfig.get_$(1)_flags())")

all: lab_ops/kernels.so
	gen-ops

lab_ops/kernels.so: kernels.cc
	mkdir -p lab_ops
	$(CXX) -shared -fPIC -O2 -DNDEBUG -w $< -o $@ $(call sysconfig,compile) $(call sysconfig,link)

CXXFLAGS ?= -O2
sysconfig = $(shell python -c "import tensorflow as tf; print(*tf.sysconfig.get_$(1)_flags())")

all: lab_ops/kernels.so
	gen-ops

lab_ops/kernels.so: kernels.cc
	mkdir -p lab_ops
	$(CXX) -shared -fPIC $(CXXFLAGS) -DNDEBUG -w $< -o $@ $(LDFLAGS) $(call sysconfig,compile) $(call sysconfig,link)

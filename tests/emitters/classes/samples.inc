// Included twice: with `ops` meaning TensorFlow's classes, and meaning ours.

Sample("int, and a list of outputs", [](Scope s) {
  auto split = ops::Split(s, 0, {1, 2, 3, 4}, 2);
  ops::Identity(s, split[1]);
});
Sample("bool", [](Scope s) {
  ops::MatMul(s, {{1.f}}, {{2.f}});
  ops::MatMul(s, {{1.f}}, {{2.f}}, ops::MatMul::TransposeA(true).TransposeB(true));
});
Sample("float", [](Scope s) {
  ops::LRN(s, Tensor(DT_FLOAT, {0, 1, 1, 1}), ops::LRN::Attrs().Beta(0.1f));
});
Sample("string and list(int)", [](Scope s) {
  auto image = ops::Placeholder(s, DT_FLOAT);
  ops::Conv2D(s, image, image, {1, 2, 2, 1}, "SAME");
  ops::Conv2D(s, image, image, {1, 1, 1, 1}, "VALID",
              ops::Conv2D::DataFormat("NCHW").Dilations({1, 1, 2, 2}));
});
Sample("type and shape", [](Scope s) {
  ops::Placeholder(s, DT_HALF);
  ops::Placeholder(s, DT_INT64, ops::Placeholder::Shape({-1, 3}));
});
Sample("tensor", [](Scope s) {
  auto image = ops::Placeholder(s, DT_FLOAT);
  ops::ImageSummary(s, "b", image, ops::ImageSummary::BadColor(
      Input::Initializer({1.f, 2.f}).AsTensorProto()));
});
Sample("list(float)", [](Scope s) { ops::Bucketize(s, {1.f}, {0.5f, 1.5f}); });
Sample("list(type) and list(shape)", [](Scope s) {
  ops::FIFOQueue(s, {DT_FLOAT, DT_BOOL}, ops::FIFOQueue::Shapes({{1}, {2, 3}}));
});
Sample("list(string)", [](Scope s) {
  ops::VarHandleOp(s, DT_FLOAT, {2}, ops::VarHandleOp::AllowedDevices({"a", "b"}));
});
Sample("func", [](Scope s) {
  NameAttrList branch;
  branch.set_name("branch");
  ops::If(s, true, {Input(1)}, {DT_INT32}, branch, branch);
  ops::Case(s, 0, {Input(1)}, {DT_INT32}, {branch, branch});
});
Sample("no output", [](Scope s) {
  const Operation first = ops::NoOp(s);
  ops::Assert(s.WithControlDependencies({first}), true, {Input(1), Input("a")});
});
Sample("several outputs", [](Scope s) {
  auto unique = ops::Unique(s, {1, 1}, ops::Unique::OutIdx(DT_INT64));
  ops::Identity(s, unique.idx);
  ops::Identity(s, unique.y);
});
Sample("a mixed list of outputs", [](Scope s) {
  auto same = ops::IdentityN(s, {Input(1), Input(2.f)});
  ops::IdentityN(s, same.output);
});
Sample("several lists of outputs", [](Scope s) {
  auto any = ops::Placeholder(s, DT_INT64);
  auto split = ops::SparseSplit(s, any, any, {1.f}, any, 2);
  ops::IdentityN(s, split.output_values);
  ops::IdentityN(s, split.output_shape);
});
Sample("lists beside single outputs", [](Scope s) {
  auto taken = ops::BarrierTakeMany(s, ops::Barrier(s, {DT_FLOAT, DT_BOOL}), 1,
                                    {DT_FLOAT, DT_BOOL});
  ops::Identity(s, taken.keys);
  ops::IdentityN(s, taken.values);
});
Sample("a ref", [](Scope s) { ops::Assign(s, ops::Variable(s, {1}, DT_INT32), {1}); });
Sample("aliases", [](Scope s) {
  const Output product = ops::Mul(s, 2, 3);
  ops::AddN(s, {product, ops::Multiply(s, product, 4).z});
});
Sample("scopes", [](Scope s) {
  const Scope inner = s.NewSubScope("inner").WithDevice("/cpu:0");
  auto x = ops::Abs(inner.WithOpName("named"), -1);
  ops::Abs(inner.ColocateWith(x).WithControlDependencies(x), x);
  ops::Abs(inner.WithKernelLabel("label").WithXlaCluster("cluster"), x);
  ops::Multiply(inner.GetCompositeOpScopes("composite").last, 1, 2);
});
Sample("error: dtypes", [](Scope s) { ops::Multiply(s, 1, 2.f); });
Sample("error: shapes", [](Scope s) { ops::MatMul(s, {1.f}, {2.f}); });
Sample("error: an input", [](Scope s) { ops::Abs(s, Input::Initializer({1}, {2})); });
Sample("error: allowed", [](Scope s) { ops::MirrorPad(s, {1}, {{0, 0}}, "NO"); });

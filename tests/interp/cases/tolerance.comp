// The tolerance is relative to a result, and to the values that went into it.
// $ verify
// - 1e-5
// + -1e-5
// > different: binding.0.0 at byte 0
// = 1
// $ verify
// - (a + 30) - 30 - a
// + 0
// = 0
// $ verify
// - (a + 30) - 30 - a
// + 1e-3
// > different: binding.0.0 at byte 4
// = 1
// $ verify
// - 1e6 + a * a
// + 1.01e6 + a * a
// > different: binding.0.0 at byte 8
// = 1
#version 450
layout(binding = 0) buffer Data { float small, cancelled, root, a; };
void main() {
  small = a * 1e-5;
  float rest = (a + 30) - 30 - a;
  cancelled = rest;
  root = inversesqrt(1e6 + a * a);
}

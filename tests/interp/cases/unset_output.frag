// An output that is not written is as good as one that is given an unset value.
// $ verify
// - extra = unset;
// +
// = 0
// $ verify-back
// - extra = unset;
// +
// = 0
// $ verify
// - extra = unset;
// + extra = 1;
// > different: out.1
// = 1
// $ verify
// - none = 0;
// +
// > is 0 in BEFORE and not written in AFTER
// = 1
// $ verify
// - total += x;
// + total = x;
// = 0
// $ verify
// - total += x;
// +
// > different: out.0
// = 1
#version 450
layout(location = 0) flat in int x;
layout(location = 0) out int total;
layout(location = 1) out int extra;
layout(location = 2) out int none;
void main() {
  int unset;
  total += x;
  extra = unset;
  none = 0;
}

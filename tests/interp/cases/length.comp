// A runtime array may be empty after other members, also once those were read.
// $ verify
// - u.length()
// + max(u.length(), 1)
// > is 0 in BEFORE and 1 in AFTER
// = 1

// No buffer is empty.
// $ verify
// - v.length()
// + max(v.length(), 1)
// = 0
#version 450
layout(binding = 0) buffer Headed { int copy, given, count, other, u[]; };
layout(binding = 1) buffer Bare { int v[]; };
void main() {
  copy = given;
  count = u.length();
  other = v.length();
}

// Invocations also run from the last to the first. The atomics leave no race to find.
// $ verify
// - atomicMax(last, i);
// + atomicMax(last, 0); atomicExchange(last, i);
// > "reversed": true
// = 1
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint result; };
shared uint last;
void main() {
  uint i = gl_LocalInvocationIndex;
  if (i == 0) last = 0;
  barrier();
  atomicMax(last, i);
  barrier();
  if (i == 0) result = last;
}

// The loop has no effect of its own, but it waits for another invocation.
//
// $ opt -O
// has OpLoopMerge
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) coherent buffer B { uint flag; uint data; uint result; };
void main() {
  while (flag == 0u) {
  }
  memoryBarrierBuffer();
  result = data;
}

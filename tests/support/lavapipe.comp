// Comes before a compute shader that is under test, and leaves Workgroup memory with no zero in it.
#version 450
layout(local_size_x = 64) in;
shared uint memory[4096];

void main() {
  // A driver would drop plain stores that nothing reads.
  for (uint i = gl_LocalInvocationIndex; i < memory.length(); i += 64) {
    atomicOr(memory[i], 0xa5a5a5a5);
  }
}

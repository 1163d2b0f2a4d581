// Copies Workgroup memory out, and leaves it as zeros, as a run with an initializer may.
#version 460
#extension GL_EXT_null_initializer : require

shared uint memory[WORDS] INITIALIZER;
layout(binding = 0) buffer Output { uint index; uint copies[WORDS]; };

void main() {
  for (uint i = 0; i < WORDS; ++i) copies[i] = atomicExchange(memory[i ^ index], 0);
}

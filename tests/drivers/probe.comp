// Copies each kind of input to the output, after a count of the invocations.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(constant_id = 0) const bool kFlag = false;
layout(constant_id = 1) const uint8_t kByte = uint8_t(0);
layout(constant_id = 2) const uint64_t kWide = 0;

layout(buffer_reference) buffer Pointee { uint value; };
layout(push_constant) uniform Push { uint pushed; Pointee pointer; };
layout(set = 2, binding = 0) uniform Uniforms { uint uniform_value; };
layout(set = 0, binding = 3) buffer Output { uint invocations; uint copies[6]; };

void main() {
  if (atomicAdd(invocations, 1) != 0) return;
  copies = uint[](uniform_value, pointer.value, pushed, uint(kFlag), uint(kByte), uint(kWide >> 32));
}

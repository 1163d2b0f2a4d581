// `view` shows the memory of `data`, so a fetch after the barriers may give another value.
//
// $ opt -O
// count 2 OpImageFetch
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 2) in;
layout(binding = 0) nonprivate buffer B { uint data[]; };
layout(binding = 1) nonprivate uniform usamplerBuffer view;
layout(binding = 2) buffer R { uint result[]; };
#define SYNC                                                           \
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice,                    \
                 gl_StorageSemanticsBuffer | gl_StorageSemanticsImage, \
                 gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible)
void main() {
  uint i = gl_LocalInvocationIndex;
  uint before = texelFetch(view, int(i)).x;
  SYNC;
  data[i] = before + 7u;
  SYNC;
  result[i] = texelFetch(view, int(i)).x - before;
}

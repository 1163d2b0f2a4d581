#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer In { float16_t inputs[]; };
layout(binding = 1) buffer Out { float outputs[]; };

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
  coopMatLoad(a, inputs, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, inputs, 128, 8, gl_CooperativeMatrixLayoutColumnMajor);
  coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> c =
      coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(1);
  c = coopMatMulAdd(a, b, c);
  for (int i = 0; i < c.length(); ++i) c[i] *= 2;
  uint first = (gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID) * 64;
  coopMatStore(c, outputs, first, 8, gl_CooperativeMatrixLayoutRowMajor);
}

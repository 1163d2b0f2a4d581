// A module that is defined only for a workgroup width other than its default, and that has a
// cooperative matrix with fewer elements than a subgroup has lanes.
// $ run --set 0=32 --data binding.0.0=f32:1,2,3,4
// > binding.0.0+16=f32:7,10,15,22
// = 0
// $ verify --runs 2 --default-specialization
// > only a part of the subgroup arrives
// = 3
// $ verify --runs 2
// = 0
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { float values[]; };

void main() {
  coopmat<float, gl_ScopeSubgroup, 2, 2, gl_MatrixUseA> a;
  coopmat<float, gl_ScopeSubgroup, 2, 2, gl_MatrixUseB> b;
  coopMatLoad(a, values, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, values, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 2, 2, gl_MatrixUseAccumulator>(0)),
               values, 4, 2, gl_CooperativeMatrixLayoutRowMajor);
}

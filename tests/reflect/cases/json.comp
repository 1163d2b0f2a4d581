// The keys of the JSON form.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_null_initializer : require

layout(local_size_x_id = 5) in;
layout(binding = 0, r32f) uniform writeonly image2D pictures[gl_WorkGroupSize.x];
layout(binding = 1) readonly buffer Values { mat2 values[]; };
layout(push_constant) uniform Push { uint base; };
shared float zeroed = {};

void main() { imageStore(pictures[0], ivec2(gl_SubgroupID), vec4(values[base][0].x + zeroed)); }

$ spry reflect --json
{
  "version": 1,
  "spirv": "1.3",
  "entry_points": [
    {
      "name": "main",
      "stage": "compute",
      "execution_model": "GLCompute",
      "local_size": [1, 1, 1],
      "local_size_specializable": true,
      "local_size_spec_ids": [5, null, null],
      "workgroup_bytes": 4,
      "modes": [
        {"name": "LocalSize", "operands": [1, 1, 1]}
      ],
      "bindings": [
        {"index": 0, "set": 0, "binding": 0, "read": false, "written": true},
        {"index": 1, "set": 0, "binding": 1, "read": true, "written": false}
      ],
      "push_constants": {"offset": 0, "size": 4},
      "inputs": [
        {"name": "gl_SubgroupID", "type": "u32", "type_index": 3, "built_in": "SubgroupId"}
      ],
      "outputs": []
    }
  ],
  "bindings": [
    {"set": 0, "binding": 0, "name": "pictures", "type": "storage_image", "count": 1, "count_specializable": true, "count_spec_id": 5, "used": true, "read": false, "written": true, "stages": ["compute"], "image": {"dim": "2D", "arrayed": false, "multisampled": false, "depth": false, "texel_type": "f32", "format": "VK_FORMAT_R32_SFLOAT"}},
    {"set": 0, "binding": 1, "name": "Values", "type": "storage_buffer", "count": 1, "used": true, "read": true, "written": false, "stages": ["compute"], "type_index": 2, "size": 0}
  ],
  "push_constants": [
    {"name": "Push", "offset": 0, "size": 4, "stages": ["compute"], "type": "Push", "type_index": 0}
  ],
  "shader_records": [],
  "specialization_constants": [
    {"id": 5, "name": "", "type": "u32", "size": 4, "default": "1"}
  ],
  "types": [
    {
      "kind": "struct",
      "name": "Push",
      "size": 4,
      "members": [
        {"name": "base", "type": "u32", "type_index": 3, "offset": 0, "size": 4}
      ]
    },
    {
      "kind": "scalar",
      "name": "f32",
      "size": 4
    },
    {
      "kind": "struct",
      "name": "Values",
      "size": 0,
      "members": [
        {"name": "values", "type": "f32x2x2[]", "type_index": 4, "offset": 0, "size": 0, "array_stride": 16, "matrix_stride": 8}
      ]
    },
    {
      "kind": "scalar",
      "name": "u32",
      "size": 4
    },
    {
      "kind": "runtime_array",
      "name": "f32x2x2[]",
      "size": 0,
      "element": 5,
      "stride": 16
    },
    {
      "kind": "matrix",
      "name": "f32x2x2",
      "size": 16,
      "element": 6,
      "length": 2
    },
    {
      "kind": "vector",
      "name": "f32x2",
      "size": 8,
      "element": 1,
      "length": 2
    }
  ],
  "requirements": [
    {
      "reason": "SPIR-V 1.3",
      "any_of": [
        {"provided_by": ["VK_VERSION_1_1"]}
      ]
    },
    {
      "reason": "GroupNonUniform",
      "any_of": [
        {"provided_by": ["VK_VERSION_1_1"], "structure": "VkPhysicalDeviceVulkan11Properties", "property": "subgroupSupportedOperations", "value": "VK_SUBGROUP_FEATURE_BASIC_BIT"}
      ]
    },
    {
      "reason": "initialized workgroup memory",
      "any_of": [
        {"provided_by": ["VK_VERSION_1_3", "VK_KHR_zero_initialize_workgroup_memory"], "structure": "VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures", "feature": "shaderZeroInitializeWorkgroupMemory"}
      ]
    }
  ]
}

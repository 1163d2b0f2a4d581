#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer In { uint inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

uint at = gl_GlobalInvocationID.x * 64;
#define PUT(x) outputs[at++] = uint(x)
uint arrived() { return subgroupBallot(true).x; }

void main() {
  uint v = inputs[gl_GlobalInvocationID.x], lane = gl_SubgroupInvocationID;
  bool odd = v % 2 == 1;
  PUT(gl_SubgroupID); PUT(gl_NumSubgroups); PUT(gl_SubgroupLtMask.x); PUT(gl_SubgroupGeMask.x);
  PUT(subgroupAdd(v)); PUT(subgroupInclusiveMul(v)); PUT(subgroupExclusiveMin(int(v)));
  PUT(subgroupExclusiveAnd(v)); PUT(subgroupMax(v)); PUT(subgroupClusteredXor(v, 4));
  PUT(subgroupAdd(float(v % 16))); PUT(subgroupOr(odd));
  PUT(subgroupAny(odd)); PUT(subgroupAll(odd)); PUT(subgroupAllEqual(v > 3));
  PUT(subgroupBroadcast(v, 2)); PUT(subgroupShuffle(v, v % gl_SubgroupSize));
  PUT(subgroupShuffleXor(v, 3)); PUT(subgroupRotate(v, 1)); PUT(subgroupClusteredRotate(v, 3, 4));
  uint up = subgroupShuffleUp(v, 1), down = subgroupShuffleDown(v, 2);
  PUT(lane > 0 ? up : 0); PUT(lane + 2 < gl_SubgroupSize ? down : 0);
  PUT(subgroupQuadBroadcast(v, 1)); PUT(subgroupQuadSwapVertical(v));
  uvec4 votes = subgroupBallot(odd || lane == 1);
  PUT(subgroupBallotExclusiveBitCount(votes)); PUT(subgroupBallotFindMSB(votes));
  PUT(subgroupBallotFindLSB(votes)); PUT(subgroupBallotBitExtract(votes, 2));
  PUT(subgroupInverseBallot(votes));

  // Who arrives together: in each branch, in each iteration, and after them.
  if (odd) {
    PUT(arrived()); PUT(subgroupElect());
  } else {
    PUT(~arrived()); PUT(subgroupBroadcastFirst(v));
  }
  PUT(arrived());
  for (uint i = 0; i < v % 4; ++i) {
    if ((lane + i) % 3 == 0) continue;
    PUT(arrived());
  }
  PUT(arrived());
}

// Tracing shows the payload and then changes it; a ray query's answers change as it proceeds.
// $ run --invocations 1 --data reply.0=f32:5 --data payload.IncomingRayPayloadKHR=f32:1 --data reply.2=bool:false
// > payload.IncomingRayPayloadKHR=f32:6
// > invocation 0: OpTraceRayKHR
// > 100 2
// > invocation 0: OpRayQueryProceedKHR
// = 0
// $ verify
// - result += shadow;
// + result += 2;
// > different: payload.IncomingRayPayloadKHR
// = 1
// $ verify
// - shadow = 2;
// +
// > of OpTraceRayKHR of invocation 0 (f32) is 2 in BEFORE and undefined in AFTER
// = 1
// $ verify
// - while (rayQueryProceedEXT(query)) result += rayQueryGetIntersectionTEXT(query, false);
// + float t = rayQueryGetIntersectionTEXT(query, false); while (rayQueryProceedEXT(query)) result += t;
// = 1
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadInEXT float result;
layout(location = 1) rayPayloadEXT float shadow;

void main() {
  shadow = 2;
  traceRayEXT(scene, 0, 0xff, 0, 0, 0, gl_WorldRayOriginEXT, 0, vec3(0, 0, 1), 100, 1);
  result += shadow;

  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0, gl_WorldRayDirectionEXT, 100);
  while (rayQueryProceedEXT(query)) result += rayQueryGetIntersectionTEXT(query, false);
}

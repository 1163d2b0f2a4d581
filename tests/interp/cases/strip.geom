// Each vertex has its own outputs. What is written after the last one is not observable.
// $ run --invocations 1 --data in.0=f32:1 --data in.0+16=f32:2 --data in.1=f64:3,4 --data in.2=f64:5
// > out.0=f32:1
// > out.0+16=f32:2
// > out.1=f64:3,4
// > out.2=f64:5
// > invocation 0: OpEmitVertex
// > invocation 0: OpEndPrimitive
// = 0
// $ verify
// - weight = 9;
// +
// = 0
// $ verify
// - EndPrimitive();
// +
// > event 2 is OpEndPrimitive of invocation 0 in BEFORE
// = 1
#version 460
layout(lines) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) in Vertex { float weight; dvec3 wide; } vertices[];
layout(location = 0) out float weight;
layout(location = 1) out dvec3 wide;

void main() {
  wide = vertices[0].wide;
  for (int i = 0; i < 2; ++i) {
    gl_Position = gl_in[i].gl_Position;
    weight = vertices[i].weight;
    EmitVertex();
  }
  EndPrimitive();
  weight = 9;
}

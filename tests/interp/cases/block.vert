// A block does not match a plain structure in the next stage.
// $ verify
// - layout(location = 0) out Data { vec4 color; } data;
// + struct Data { vec4 color; }; layout(location = 0) out Data data;
// > different: out.0 is f32 Block in BEFORE and f32 in AFTER
// = 1
#version 450
layout(location = 0) out Data { vec4 color; } data;
void main() { data.color = vec4(1); }

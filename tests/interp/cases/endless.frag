// A loop that provably never ends is a difference. One that is only too long decides nothing.
// $ verify --step-limit 5000 --runs 1
// - ++i
// + i += 0
// > different: BEFORE finishes, but not AFTER: a loop never ends
// = 1
// $ verify --step-limit 5000 --runs 1
// - i < 3
// + i < 3 || count < 100000
// > cannot decide: BEFORE finishes, but AFTER is still running
// = 3
// $ verify --step-limit 5000 --runs 1
// - i < 3; ++i
// + i < 3; i += int(o.y > 100000)
// > cannot decide
// = 3
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 o;
void main() {
  int count = 0;
  o = vec4(0);
  for (int i = 0; i < 3; ++i) {
    o += texture(image, uv);
    ++count;
  }
}

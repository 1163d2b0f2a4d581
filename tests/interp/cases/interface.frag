// What only a driver acts on is compared too.
// $ verify
// - sampler3D
// + samplerCube
// > different: binding.0.0 is UniformConstant sampler with 3D image of f32
// > in BEFORE and UniformConstant sampler with Cube image
// = 1
// $ verify
// - rgba8
// + rgba16f
// > format Rgba8
// > format Rgba16f
// = 1
// $ verify
// - uniform Light
// + buffer Light
// > is Uniform f32x4 in BEFORE and StorageBuffer f32x4 in AFTER
// = 1
// $ verify
// - vec4 tint; float unused;
// + vec4 tint; int unused;
// > binding.0.2+16 is Uniform f32 in BEFORE and Uniform i32 in AFTER
// = 1
// $ verify
// - in vec4 c;
// + flat in vec4 c;
// > different: in.0 is f32 in BEFORE and f32 Flat in AFTER
// = 1
// $ verify
// - out vec4 o;
// + out mediump vec4 o;
// > RelaxedPrecision in AFTER
// = 1
// $ verify
// - void main() {
// + void main() { gl_SampleMask[0] = 0;
// > different: only AFTER has out.SampleMask
// = 1
// $ verify
// - void main() {
// + layout(early_fragment_tests) in; void main() {
// > only AFTER has the mode EarlyFragmentTests
// = 1
// $ verify-back
// - void main() {
// + layout(early_fragment_tests) in; void main() {
// > only BEFORE has the mode EarlyFragmentTests
// = 1
// $ verify
// - spare = 3
// + spare = 4
// > SpecId 5 is i32 3 in BEFORE and i32 4 in AFTER
// = 1
// $ verify
// - coherent
// +
// > Coherent in BEFORE
// = 1

// An optimizer may drop what is unused, and tighten how memory is accessed.
// $ verify
// - float unused;
// +
// - layout(location = 1) in vec2 idle;
// +
// - layout(constant_id = 5) const int spare = 3;
// +
// - coherent
// + coherent readonly
// = 0
#version 450
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1, rgba8) uniform coherent image2D image;
layout(binding = 2) uniform Light { vec4 tint; float unused; };
layout(constant_id = 5) const int spare = 3;
layout(location = 0) in vec4 c;
layout(location = 1) in vec2 idle;
layout(location = 0) out vec4 o;
void main() { o = texture(volume, c.xyz) * tint + imageLoad(image, ivec2(0)); }

// A constant that lost its SpecId shows, though drawn values seldom fall between it and another.
// $ verify
// - layout(constant_id = 0) const
// + const
// > different: binding.0.0
// = 1
// $ verify
// - n > k
// + n > other
// > different: binding.0.0
// = 1
// $ verify --default-specialization
// - layout(constant_id = 0) const
// + const
// = 0
#version 450
layout(constant_id = 0) const uint k = 300;
layout(constant_id = 1) const uint other = 300;
layout(binding = 0) buffer Data { uint n, result; };
void main() { result = n > k ? 1 : 2; }

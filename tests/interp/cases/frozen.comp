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
// $ verify --set k=5 --set other=5
// - n > k
// + n > other
// = 0
// $ verify --set 0=5 --set other=4000000000 --data binding.0.0=u32:6
// - n > k
// + n > other
// > different: binding.0.0
// = 1
// $ run --set absent=1 --ignore-absent-ids --set k=5 --data binding.0.0=u32:6
// > binding.0.0+4=u32:1
// = 0
// $ run --set another=5
// > there is no specialization constant 'another'; the choices are 0 (k), 1 (other)
// = 2
#version 450
layout(constant_id = 0) const uint k = 300;
layout(constant_id = 1) const uint other = 300;
layout(binding = 0) buffer Data { uint n, result; };
void main() { result = n > k ? 1 : 2; }

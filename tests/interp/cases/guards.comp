// Inputs are steered past comparisons, one after another.
// $ verify --min-coverage 100
// > same:
// > 7 of 7 blocks
// = 0
// $ verify
// - u[9] = 1;
// + u[9] = 2;
// > different: binding.0.0 at byte 36
// = 1

// What stays out of reach is said first. With nothing compared there is no verdict.
// $ verify-back
// - u[9] = 1;
// + { u[9] = 1; if (u[8] * u[8] == 2) u[10] = 1; }
// > same: 1 of 2 blocks with side effects were never reached;
// = 0
// $ verify-back --min-coverage 95
// - u[9] = 1;
// + { u[9] = 1; if (u[8] * u[8] == 2) u[10] = 1; }
// > cannot decide: the runs cover 8 of 9 blocks of BEFORE, which is less than 95%
// = 3
// $ verify-back
// - u[0] == 0x12345679u
// + u[0] * 2654435761u == 0x12345679u
// > cannot decide: nothing was compared
// = 3
// $ verify --data binding.0.0=u32:0
// > cannot decide: nothing was compared
// = 3
// $ verify --min-coverage 101
// = 2
#version 450
layout(binding = 0) buffer Data { uint u[64]; float f; };
void main() {
  if (u[0] == 0x12345679u)
    if (u[1] + 77 == 0xabcdef)
      if (f > 5000) u[9] = 1;
}

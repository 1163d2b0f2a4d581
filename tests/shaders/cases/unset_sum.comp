// Drivers start the sum as zero, so it is not undefined.
//
// $ opt -O
// lavapipe
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint d[64]; };
void main() {
  uint sum;
  for (int k = 0; k < 3; ++k) sum += d[k];
  d[4] = sum;
}

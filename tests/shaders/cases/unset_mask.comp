// Drivers start the mask as zero, so it does not become all ones.
//
// $ opt -O
// lavapipe
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint d[64]; };
void main() {
  uint mask;
  mask |= d[0] & 5u;
  d[1] = mask;
}

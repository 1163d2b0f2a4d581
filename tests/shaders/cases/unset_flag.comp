// Drivers start the flag as false, so it is not always true.
//
// $ opt -O
// lavapipe
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint d[64]; };
void main() {
  bool found;
  if (d[0] == 12345u) found = true;
  d[1] = found ? 7u : 9u;
}

// The lock is released before the invocations meet again. On the way to the break, the release
// might wait for those that still spin.
//
// $ opt -O
// count 2 OpBranchConditional
#version 450
layout(binding = 0) buffer Data { uint total; };
shared uint lock;
void main() {
  lock = 0;
  barrier();
  for (;;) {
    bool done = false;
    if (atomicCompSwap(lock, 0, 1) == 0) {
      ++total;
      lock = 0;
      done = true;
    }
    if (done) break;
  }
}

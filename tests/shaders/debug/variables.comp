// Each kind of variable that the optimizer moves, splits or removes, with a description attached.
#version 460
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint words[]; };
layout(binding = 1) uniform Tables { uvec4 table[8]; };
struct Span { uint first; uint unread; uvec2 ends; };
shared uint written_only;
uint total;
Span latest;

bool find(uint key, out uint place) {
  for (place = 0; place < 8; ++place) {
    if (words[place] == key) return true;
  }
  return false;
}

void note(inout Span span) {
  span.ends += span.first;
  total += span.ends.y;
}

void main() {
  uvec4 copy[8] = table;
  uint lanes[3];
  for (uint i = 0; i < 3; ++i) lanes[i] = words[i] * i;
  total = written_only = lanes[2];
  latest = Span(lanes[1], 7, copy[words[3] & 7].xy);
  uint place;
  if (find(total, place)) note(latest);
  words[gl_LocalInvocationIndex] = total + (place > 2 ? latest.first : latest.ends.x);
}

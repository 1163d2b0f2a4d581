// With tiles of two rows the last, partial one has one row, so its loop goes too.
//
// $ specialize --set 0=2
// lacks OpLoopMerge|OpVariable.* Function
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(constant_id = 0) const uint kRows = 2;
layout(binding = 0) buffer B { uint first, total, rows[8]; };

void add_rows(uint from, uint count) {
  uint sums[kRows];
  [[unroll]] for (uint i = 0; i < count; ++i) sums[i] = rows[(from + i) & 7] + i;
  [[unroll]] for (uint i = 0; i < count; ++i) rows[i] = sums[i];
}

void main() {
  uint from = first & 7, end = total & 7;
  if (from + kRows <= end) {
    add_rows(from, kRows);
  } else if (from < end) {
    add_rows(from, end - from);
  }
}

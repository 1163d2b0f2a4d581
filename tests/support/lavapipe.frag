// Comes after a vertex shader that is under test, and keeps its output.
#version 450
layout(location = 0) flat in uvec4 words;
layout(location = 0) out uvec4 kept;

void main() { kept = words; }

// One frame of a particle system: gravity, drag, an attractor, and bounces off the unit box.
#version 460

layout(local_size_x = 64) in;

const int kSubsteps = 8;
const float kFrameTime = 1.0 / 60.0;

struct Particle {
  vec3 position;
  float mass;
  vec3 velocity;
  float life;
};

layout(binding = 0) readonly buffer Before {
  vec4 attractor;
  Particle before[];
};
layout(binding = 1) writeonly buffer After { Particle after[]; };

uint scramble(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

float next_random(inout uint state) {
  state = scramble(state + 1u);
  return float(state >> 8) / float(1 << 24);
}

Particle spawn(uint seed) {
  Particle particle;
  particle.position = vec3(0.5, 0.1, 0.5);
  particle.mass = 0.5 + next_random(seed);
  particle.velocity = vec3(next_random(seed) - 0.5, 2.0, next_random(seed) - 0.5);
  particle.life = 1.0;
  return particle;
}

vec3 acceleration(Particle particle) {
  vec3 offset = attractor.xyz - particle.position;
  vec3 pull = attractor.w * offset * inversesqrt(dot(offset, offset) + 0.01);
  vec3 drag = -0.1 * length(particle.velocity) * particle.velocity;
  return vec3(0.0, -9.81, 0.0) + (pull + drag) / (particle.mass + 0.1);
}

void bounce(inout Particle particle) {
  for (int axis = 0; axis < 3; ++axis) {
    float inside = clamp(particle.position[axis], 0.0, 1.0);
    if (inside == particle.position[axis]) continue;
    particle.position[axis] = 2.0 * inside - particle.position[axis];
    particle.velocity[axis] *= -0.8;
  }
}

Particle advance(Particle particle, float dt) {
  particle.velocity += acceleration(particle) * dt;
  particle.position += particle.velocity * dt;
  particle.life -= dt;
  bounce(particle);
  return particle;
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  Particle particle = before[index];
  if (particle.life < 0.1) particle = spawn(index);
  for (int i = 0; i < kSubsteps; ++i) particle = advance(particle, kFrameTime / kSubsteps);
  after[index] = particle;
}

problem: {n: [4096]}
parameters:
  block_size_x: [1, 4, 16, 64]
  WIDTH: [1, 2, 4, 8, 16]
  BODIES: [1, 2, 4, 8]
  TILE: [0, 64, 512]
  UNROLL: [1, 2, 4]
opencl:
  source: nbody.cl
  kernel: potential
  block: [block_size_x]
  global: [n / BODIES]
  arguments: float out[n], float bodies[4 * n] = random, int n

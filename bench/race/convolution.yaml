problem: {n: [1024]}
parameters:
  block_size_x: [1, 4, 16]
  block_size_y: [1, 4, 16]
  WIDTH: [1, 2, 4, 8, 16]
  VECTORS: [1, 2]
  ROWS: [1, 2, 4, 8]
  UNROLL: [1, 3]
opencl:
  source: convolution.cl
  kernel: convolve
  block: [block_size_x, block_size_y]
  global: [n / (WIDTH * VECTORS), n / ROWS]
  arguments: float out[n * n], float in[(n + 16) * (n + 8)] = random, float weights[81] = random, int n

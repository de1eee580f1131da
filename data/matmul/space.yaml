# Tune matmul.cl on any OpenCL device:  gpudse tune matmul.db data/matmul/space.yaml --budget=30
problem: {n: [512]}
parameters:
  block_size_x: [1, 4, 16]
  block_size_y: [1, 4, 16]
  WIDTH: [1, 2, 4, 8, 16]
  VECTORS: [1, 2, 4]
  ROWS: [1, 2, 4, 8]
  UNROLL: [1, 4]
opencl:
  source: matmul.cl
  kernel: matmul
  block: [block_size_x, block_size_y]
  global: [n / (WIDTH * VECTORS), n / ROWS]
  arguments: float c[n * n], float a[n * n] = random, float b[n * n] = random, int n
  flops: 2 * n**3

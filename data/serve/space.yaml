# One Python process measures every point: gpudse tune study.db space.yaml
parameters:
  chunk: [4, 16, 64, 256, 1024, 4096, 16384, 65536]
units: {time: s}
command:
  serve: python3 {{space_dir}}/bench.py
  repeat: 3
  timeout: 60

# A Fermi-like GPU in GPGPU-Sim 4.2, around the GTX 480.
#
# Run against GPGPU-Sim 4.2.0 (accel-sim/gpgpu-sim_distribution, 667834cf), but for its `version`
# and its limit on power; docs/architecture.md has the details.
#
# Put two folders beside this file:
#   stock/       a copy of the simulator's configs/tested-cfgs/SM2_GTX480
#   benchmarks/  a program or script for each benchmark below, built with
#                nvcc -arch=sm_50 --cudart shared (the simulator accepts CUDA up to 11.1)
# Then source the simulator's setup_environment, and begin with 'gpudse try space.yaml'.
problem:
  benchmark: [matmul, hotspot, bfs]
parameters:
  sms: 8..24
  channels: [4, 6, 8]
  core_mhz: 600..900 step 100
  dram_mhz: [724, 924, 1124]
  registers: [32768, 49152, 65536]
  threads: [1024, 1536, 2048]
  blocks: [4, 8, 12, 16]
  shared_kb: [16, 32, 48]
  l1_sets: [32, 64] # the hashed index allows no others
  l1_ways: [2, 4, 6, 8]
  l2_sets: [32, 64, 128]
  l2_ways: [8, 16]
  scheduler: [lrr, gto]
derived:
  shared_bytes: shared_kb * 1024
  nodes: sms + 2 * channels # of the interconnect: each SM, and two partitions a channel
  sram_kb: >-
    sms * (registers / 256 + shared_kb + l1_sets * l1_ways / 8)
    + 2 * channels * l2_sets * l2_ways / 8
  # An invented cost: without one, every winner has the fastest clocks. The GTX 480 has 8.1.
  power: sms * (core_mhz / 1000) ** 3 + channels * dram_mhz / 1850
constraints:
  - sram_kb <= 7000 # the GTX 480 has 3,648
  - power <= 14
objective: {minimize: cycles / core_mhz, aggregate: geomean}
units: {cycles / core_mhz: us}
command:
  version: cksum <"$GPGPUSIM_ROOT/lib/$GPGPUSIM_CONFIG/libcudart.so"
  inputs: [stock, benchmarks]
  templates: [overrides.config.in]
  run: |
    cp {{space_dir}}/stock/* .
    # The stock configuration has a name that the simulator no longer knows.
    sed -i s/^-gpuwattch_xml_file/-accelwattch_xml_file/ gpgpusim.config
    cat overrides.config >>gpgpusim.config
    sed -i 's/^k *=.*/k = {{nodes}};/' config_fermi_islip.icnt
    {{space_dir}}/benchmarks/{{benchmark}}
  metrics: # printed after every kernel, as totals so far
    cycles: 'gpu_tot_sim_cycle = ([^ ]+)'
    ipc: 'gpu_tot_ipc = +([^ ]+)'
    l2_miss_rate: 'L2_total_cache_miss_rate = ([^ ]+)'
  timeout: 86400
  deterministic: true
  parallel: true

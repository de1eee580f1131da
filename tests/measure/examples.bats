#!/usr/bin/env bats
# The simulator studies in data/.
load helpers

@test "the architecture study has 8 million designs, and llvm-mca runs each workload" {
    space=$SOURCE_DIR/data/architecture/space.yaml
    holds "$(gpudse space "$space" --format=json | sed -n 's/.*"valid": \([0-9]*\).*/\1/p') >= 3 * 8e6"
    command -v llvm-mca || skip "llvm-mca is not installed"
    for workload in gemm stencil spmv; do
        small=$(gpudse try "$space" --at=workload=$workload | column cycles)
        large=$(gpudse try "$space" \
            --at=workload=$workload,decode=6,dispatch=6,registers=128,load_queue=48,store_queue=24 |
            column cycles)
        holds "$large < $small / 1.5"
    done
}

@test "the GPGPU-Sim study writes a configuration and reads the last totals, from a stand-in" {
    cp "$SOURCE_DIR"/data/gpgpu-sim/* .
    mkdir stock benchmarks
    export GPGPUSIM_ROOT=$PWD/simulator GPGPUSIM_CONFIG=release
    mkdir -p simulator/lib/release
    echo library >simulator/lib/release/libcudart.so
    printf '%s\n' '-gpgpu_n_clusters 15' '-gpuwattch_xml_file power.xml' >stock/gpgpusim.config
    echo 'k = 27;' >stock/config_fermi_islip.icnt
    printf '#!/bin/sh\ncat ./*.icnt gpgpusim.config\nprintf "gpu_tot_sim_cycle = %%s\\n" 10 30\n' \
        >benchmarks/bfs
    chmod +x benchmarks/bfs
    run gpudse try space.yaml --at=benchmark=bfs,sms=10,channels=6,l1_sets=64,l1_ways=6
    contains "$output" $'k = 22;\n-gpgpu_n_clusters 15\n-accelwattch_xml_file power.xml\n'
    contains "$output" '-power_simulation_enabled 0'
    contains "$output" '-gpgpu_cache:dl1 N:64:128:6,'
    contains "$output" ',ok,30,'
}

#include "bench.h"

/* Unlike 'gpudse devices', this does not try the counters. */
static bool print_device(Gpu *gpu, G_GNUC_UNUSED char **arguments, G_GNUC_UNUSED GError **error)
{
    g_autoptr(Monitor) monitor = monitor_open(gpu->info.bus_id, NULL);
    printf("name,compute_capability,driver\n%s,%d.%d,%s\n", gpu->info.name,
           gpu->info.capability / 10, gpu->info.capability % 10,
           monitor ? monitor_driver(monitor) : "unknown");
    return true;
}

static const struct {
    const char *name;
    unsigned argument_count;
    const char *arguments;
    Job *job;
} jobs[] = {
    {"device", 0, "", print_device},
    {"mma", 0, "", check_mma},
    {"self-test", 0, "", check_self_test},
    {"timers", 0, "", check_timers},
    {"counters", 0, "", check_counters},
    {"energy", 0, "", check_energy},
    {"partitions", 0, "", check_partitions},
    {"carveout", 0, "", check_carveout},
    {"roofs", 1, "ROUNDS", measure_roofs},
    {"library", 4, "stack|batched PRECISION table|baseline|cublas PRODUCTS < SHAPES",
     measure_library},
    {"plan", 2, "BLOCKS SIZE[,SIZE]...", measure_plan},
};

bool read_whole(const char *text, int min, int max, int *out, GError **error)
{
    gint64 number;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, error))
        return false;
    *out = (int)number;
    return true;
}

int main(int argc, char **argv)
{
    g_set_prgname("gpu-bench");
    setvbuf(stdout, NULL, _IOLBF, 0); /* a time limit may end the job at any row */
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        if (argc != 2 + (int)jobs[i].argument_count || !g_str_equal(argv[1], jobs[i].name))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(Gpu) gpu = gpu_open(NULL, &error);
        if (gpu && warm_up(gpu, &error) && jobs[i].job(gpu, argv + 2, &error))
            return 0;
        notice("%s", error->message);
        return ERROR_FAILED;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        fprintf(stderr, "%-6s gpu-bench %s %s\n", i ? "" : "Usage:", jobs[i].name,
                jobs[i].arguments);
    return ERROR_USAGE;
}

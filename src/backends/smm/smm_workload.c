#include "backends/smm/smm_workload.h"

#include "backends/cuda/support.h"
#include "base/random.h"

/* libsmm_acc's benchmark: its entries pick among this many blocks of A and of B, and add into about
 * 1,000 blocks of C in order. */
enum { STACK_ENTRIES = 16005, STACK_BLOCKS = 10000, SHORTEST_RUN = 4, LONGEST_RUN = 28 };

enum { L2_SIZES_IN_BATCH = 8, FEWEST_PRODUCTS_PER_SM = 8 };

/* Elements behind C that are checked too, to catch a kernel that writes past its end. */
enum { GUARD = 1024 };

/* Fixed, so that every run of a study does the same work. */
enum { SEED_A = 1, SEED_B, SEED_C, SEED_STACK };

struct SmmWorkload {
    Gpu *gpu;
    int count; /* as asked for */
    Buffer a, b, c, expected, entries, starts;

    /* A stack in units of blocks, which serves every shape. */
    int *triples;
    GArray *run_starts;
    int pool;    /* the blocks of A, and of B */
    int used[2]; /* how many of each some entry names */

    bool ready; /* the rest holds for PROBLEM */
    SmmProblem problem;
    Products products;
    SmmCall call;
};

static void draw_stack(SmmWorkload *self)
{
    g_autoptr(gsl_rng) rng = random_new(SEED_STACK, 0);
    self->count = self->count ? self->count : STACK_ENTRIES;
    self->pool = MAX(1, (int)((int64_t)self->count * STACK_BLOCKS / STACK_ENTRIES));
    self->triples = g_new(int, 3 * (size_t)self->count);
    self->run_starts = g_array_new(false, false, sizeof(int));
    g_autofree bool *seen = g_new0(bool, 2 * (size_t)self->pool);
    for (int entry = 0, run_end = 0; entry < self->count; entry++) {
        if (entry == run_end) {
            g_array_append_val(self->run_starts, entry);
            run_end += SHORTEST_RUN + (int)gsl_rng_uniform_int(rng, LONGEST_RUN - SHORTEST_RUN + 1);
        }
        for (int side = 0; side < 2; side++) {
            int block = self->triples[3 * entry + side] = (int)gsl_rng_uniform_int(rng, self->pool);
            self->used[side] += !seen[2 * block + side];
            seen[2 * block + side] = true;
        }
        self->triples[3 * entry + 2] = (int)self->run_starts->len - 1;
    }
    g_array_append_val(self->run_starts, self->count);
}

SmmWorkload *smm_workload_new(Gpu *gpu, SmmOperation operation, int count)
{
    SmmWorkload *self = g_new0(SmmWorkload, 1);
    self->gpu = gpu;
    self->count = count;
    if (operation == SMM_STACK)
        draw_stack(self);
    return self;
}

static void drop_data(SmmWorkload *self)
{
    Buffer *buffers[] = {&self->a,        &self->b,       &self->c,
                         &self->expected, &self->entries, &self->starts};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        buffer_clear(buffers[i]);
    self->ready = false;
}

void smm_workload_free(SmmWorkload *workload)
{
    if (!workload)
        return;
    drop_data(workload);
    g_free(workload->triples);
    g_clear_pointer(&workload->run_starts, g_array_unref);
    g_free(workload);
}

static int parts(const SmmWorkload *self)
{
    return smm_precisions[self->problem.precision].parts;
}

static size_t element_bytes(const SmmWorkload *self)
{
    return parts(self) * element_size(self->products.type);
}

/* COUNT elements of BUFFER, as real numbers. */
static Array reals(const SmmWorkload *self, const Buffer *buffer, size_t count)
{
    return (Array){self->products.type, buffer->at, count * parts(self)};
}

static bool fill(SmmWorkload *self, Buffer *buffer, size_t count, uint64_t seed, GError **error)
{
    return buffer_reserve(buffer, count * element_bytes(self), error) &&
           support_fill(self->gpu, reals(self, buffer, count), -1, 2, seed, error);
}

/* Random numbers suit any shape, so an input is filled again only when it has to grow. */
static bool provide(SmmWorkload *self, Buffer *input, size_t count, uint64_t seed, GError **error)
{
    return input->bytes >= count * element_bytes(self) || fill(self, input, count, seed, error);
}

static bool upload(SmmWorkload *self, Buffer *buffer, const void *data, size_t count,
                   GError **error)
{
    return buffer_reserve(buffer, count * sizeof(int), error) &&
           gpu_upload(self->gpu, buffer->at, data, count * sizeof(int), error);
}

static bool upload_stack(SmmWorkload *self, GError **error)
{
    const SmmProblem *problem = &self->problem;
    const int sizes[3] = {problem->m * problem->k, problem->n * problem->k,
                          problem->m * problem->n};
    if ((int64_t)self->pool * MAX(MAX(sizes[0], sizes[1]), sizes[2]) > G_MAXINT)
        return point_fail(error, RUN_INVALID, "%d blocks of this size are beyond a stack's offsets",
                          self->pool);
    size_t count = 3 * (size_t)self->count;
    g_autofree int *offsets = g_new(int, count);
    for (size_t i = 0; i < count; i++)
        offsets[i] = self->triples[i] * sizes[i % 3];
    return upload(self, &self->entries, offsets, count, error) &&
           upload(self, &self->starts, self->run_starts->data, self->run_starts->len, error);
}

static int batch_size(const SmmWorkload *self)
{
    const SmmProblem *p = &self->problem;
    const GpuInfo *gpu = &self->gpu->info;
    int64_t bytes = (int64_t)element_bytes(self) * (p->m * p->k + p->k * p->n + p->m * p->n);
    int64_t filling = (int64_t)L2_SIZES_IN_BATCH * gpu->l2_bytes / bytes + 1;
    return self->count ? self->count
                       : (int)MAX(filling, (int64_t)FEWEST_PRODUCTS_PER_SM * gpu->sms);
}

static size_t checked_elements(const SmmWorkload *self)
{
    return self->products.blocks * self->problem.m * self->problem.n + GUARD;
}

static bool lay_out(SmmWorkload *self, const SmmProblem *problem, GError **error)
{
    bool stack = problem->operation == SMM_STACK;
    int m = problem->m, n = problem->n, k = problem->k;
    bool wide = smm_precisions[problem->precision].real_bytes == sizeof(double);
    Products *products = &self->products;
    self->problem = *problem;
    *products = (Products){.type = wide ? ELEMENT_DOUBLE : ELEMENT_FLOAT,
                           .is_complex = parts(self) == 2,
                           .m = m,
                           .n = n,
                           .k = k};
    int count = stack ? self->count : batch_size(self);
    size_t inputs = stack ? self->pool : count;
    products->blocks = stack ? self->run_starts->len - 1 : (size_t)count;
    if ((stack && !upload_stack(self, error)) ||
        !provide(self, &self->a, inputs * m * k, SEED_A, error) ||
        !provide(self, &self->b, inputs * k * n, SEED_B, error) ||
        !fill(self, &self->expected, checked_elements(self), SEED_C, error))
        return false;

    products->a = self->a.at;
    products->b = self->b.at;
    products->c = self->expected.at;
    products->entries = self->entries.at;
    products->starts = self->starts.at;
    self->call = (SmmCall){.a = (void *)self->a.at,
                           .b = (void *)self->b.at,
                           .count = count,
                           .entries = (int *)self->entries.at,
                           .lda = m,
                           .ldb = k,
                           .ldc = m,
                           .stride_a = m * k,
                           .stride_b = k * n,
                           .stride_c = m * n,
                           .alpha = 1,
                           .beta = 1};
    return support_add_products(self->gpu, *products, error);
}

const SmmCall *smm_workload_prepare(SmmWorkload *workload, const SmmProblem *problem,
                                    GError **error)
{
    const SmmProblem *last = &workload->problem;
    if (problem->precision != last->precision)
        drop_data(workload);
    if (!workload->ready || problem->m != last->m || problem->n != last->n || problem->k != last->k)
        workload->ready = lay_out(workload, problem, error);
    if (!workload->ready ||
        !fill(workload, &workload->c, checked_elements(workload), SEED_C, error))
        return NULL;
    workload->call.c = (void *)workload->c.at;
    return &workload->call;
}

bool smm_workload_verify(SmmWorkload *workload, GError **error)
{
    /* The terms are below 1 and of either sign, so a sum of t of them is off by about t / 6 units
     * of rounding. This is some 20 times that, and still far less than half precision would lose.
     */
    int terms = 1 + parts(workload) * workload->problem.k * (workload->triples ? LONGEST_RUN : 1);
    double tolerance = 4 * terms * smm_precisions[workload->problem.precision].epsilon;
    if (support_verify(workload->gpu, "C",
                       reals(workload, &workload->c, checked_elements(workload)),
                       workload->expected.at, tolerance, 0, error))
        return true;
    drop_data(workload); /* such a kernel may have written anywhere */
    return false;
}

double smm_workload_flops(const SmmWorkload *workload)
{
    const SmmProblem *problem = &workload->problem;
    return 2.0 * parts(workload) * parts(workload) * workload->call.count * problem->m *
           problem->n * problem->k;
}

double smm_workload_bytes(const SmmWorkload *workload)
{
    const Products *p = &workload->products;
    bool stack = workload->triples != NULL;
    double count = workload->call.count;
    double a = stack ? workload->used[0] : count, b = stack ? workload->used[1] : count;
    double elements = (a * p->m + b * p->n) * p->k + 2.0 * (double)p->blocks * p->m * p->n;
    return elements * (double)element_bytes(workload) + (stack ? count * 3 * sizeof(int) : 0);
}

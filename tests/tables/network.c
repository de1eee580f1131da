#include "models/network.h"
#include "base/random.h"
#include "tests/support/unit.h"

#include <omp.h>

enum { ROWS = 400, WIDTH = 3, GROUP = 4 };

typedef struct {
    float x[ROWS][WIDTH];
    double y[ROWS];
    size_t group[ROWS], fold[ROWS];
} Rows;

/* The larger of two costs, as on a roofline. */
static double truth(const float *x)
{
    return fmax(0.5 * x[0] + 0.3 * x[1], -0.4 * x[1]);
}

static NetworkData draw(Rows *rows, uint64_t seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < WIDTH; j++)
            rows->x[i][j] = (float)(3 * gsl_rng_uniform(rng) - 1.5);
        rows->y[i] = truth(rows->x[i]);
        rows->group[i] = i / GROUP;
        rows->fold[i] = i / GROUP % NETWORK_MEMBERS;
    }
    return (NetworkData){ROWS, WIDTH, *rows->x, rows->y, .fold = rows->fold};
}

static double predict(const Network *network, const float *x)
{
    double members[NETWORK_MEMBERS];
    network_predict(network, x, 1, members);
    return network_mean(members);
}

/* The mean error in the differences between fresh rows. */
static double error_in_differences(const Network *network)
{
    Rows fresh;
    draw(&fresh, 2);
    double sum = 0;
    for (size_t i = 1; i < ROWS; i++)
        sum += fabs(predict(network, fresh.x[i]) - predict(network, fresh.x[i - 1]) -
                    (fresh.y[i] - fresh.y[i - 1]));
    return sum / ROWS;
}

TEST(learns_a_hinge_despite_outliers)
{
    Rows rows;
    NetworkData data = draw(&rows, 1);
    for (size_t i = 0; i < ROWS; i += 40)
        rows.y[i] += 3;
    g_autoptr(Network) network = network_fit(&data, 0);
    assert_near(error_in_differences(network), 0, 0.03);
    assert_near(predict(network, (float[]){1, 1, 0}), 0.8, 0.03);
}

TEST(groups_keep_their_levels_out_of_the_differences)
{
    Rows rows;
    NetworkData data = draw(&rows, 1);
    for (size_t i = 0; i < ROWS; i++)
        rows.y[i] += sin(100.0 * (double)rows.group[i]);
    g_autoptr(Network) plain = network_fit(&data, 0);
    data.group = rows.group;
    g_autoptr(Network) grouped = network_fit(&data, 0);
    assert_near(error_in_differences(grouped), 0, 0.03);
    assert_true(error_in_differences(plain) > 0.1);
}

TEST(a_member_never_sees_its_fold_and_threads_change_nothing)
{
    Rows rows;
    NetworkData data = draw(&rows, 1);
    data.rows = 64;
    double before[NETWORK_MEMBERS], after[NETWORK_MEMBERS];
    omp_set_num_threads(1);
    g_autoptr(Network) first = network_fit(&data, 5);
    network_predict(first, rows.x[1], 1, before);
    rows.x[0][2] += 1;
    omp_set_num_threads(3);
    g_autoptr(Network) second = network_fit(&data, 5);
    network_predict(second, rows.x[1], 1, after);
    for (size_t m = 0; m < NETWORK_MEMBERS; m++)
        assert_int_equal(before[m] == after[m], m == rows.fold[0]);
}

TEST(one_row_without_inputs_is_predicted_as_itself)
{
    NetworkData data = {1, 0, (float[]){0}, (double[]){7}, .fold = (size_t[]){0}};
    g_autoptr(Network) network = network_fit(&data, 0);
    assert_near(predict(network, data.x), 7, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(learns_a_hinge_despite_outliers),
        cmocka_unit_test(groups_keep_their_levels_out_of_the_differences),
        cmocka_unit_test(a_member_never_sees_its_fold_and_threads_change_nothing),
        cmocka_unit_test(one_row_without_inputs_is_predicted_as_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

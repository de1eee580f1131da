#include "dataset/pareto.h"

#include <stdlib.h>

typedef struct {
    const Space *space;
    const double *objectives;
    unsigned mask;
} Order;

/* Negative if A is the better in objective J, and 0 if they are equal or J does not count. */
static int compare_one(const Order *order, const double *a, const double *b, size_t j)
{
    int sign = (order->mask >> j & 1) ? (a[j] > b[j]) - (a[j] < b[j]) : 0;
    return order->space->objectives[j].maximize ? -sign : sign;
}

static bool dominates(const Order *order, const double *a, const double *b)
{
    bool better = false;
    for (size_t j = 0; j < order->space->n_objectives; j++) {
        int sign = compare_one(order, a, b, j);
        if (sign > 0)
            return false;
        better |= sign < 0;
    }
    return better;
}

bool pareto_dominates(const Space *space, const double *a, const double *b)
{
    return dominates(&(Order){space, NULL, ALL_OBJECTIVES}, a, b);
}

static const double *row_of(const Order *order, size_t row)
{
    return order->objectives + row * order->space->n_objectives;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const Order *order = data;
    const double *a = row_of(order, *(const size_t *)left);
    const double *b = row_of(order, *(const size_t *)right);
    int sign = 0;
    for (size_t j = 0; !sign && j < order->space->n_objectives; j++)
        sign = compare_one(order, a, b, j);
    return sign;
}

/* In lexicographic order, only a row already on the front can dominate the next. With two
 * objectives, only the last of those can. */
void pareto_mark(const Space *space, const double *objectives, size_t count, unsigned mask,
                 bool *front)
{
    Order order = {space, objectives, mask & ((1U << space->n_objectives) - 1)};
    g_autofree size_t *rows = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    qsort_r(rows, count, sizeof *rows, compare_rows, &order);
    for (size_t i = 0, kept = 0; i < count; i++) {
        size_t row = rows[i], least = kept && __builtin_popcount(order.mask) <= 2 ? kept - 1 : 0;
        front[row] = true;
        for (size_t k = kept; front[row] && k-- > least;)
            front[row] = !dominates(&order, row_of(&order, rows[k]), row_of(&order, row));
        if (front[row])
            rows[kept++] = row;
    }
}

bool *pareto_front(const Space *space, const Ranking *ranking, unsigned mask)
{
    bool *front = g_new0(bool, ranking->count + 1);
    for (size_t p = 0; p < ranking->problems->count; p++) {
        size_t first = ranking->first[p];
        pareto_mark(space, ranking->standings[first].objectives, ranking_feasible(ranking, p), mask,
                    front + first);
    }
    return front;
}

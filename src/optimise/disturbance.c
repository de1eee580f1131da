#include "optimise/disturbance.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_POINTS = 12,   /* a smaller study is over before a machine drifts */
    QUIET_INTERVAL = 14, /* the fewest runs between readings, */
    DRIFT_INTERVAL = 8,  /* and once the machine has drifted */
    NEIGHBOURS = 3,
    MANY_POINTS = 512,      /* of a problem with more, only those within */
    REACH = 4,              /* this squared distance of one of the */
    LEADERS = 8,            /* first standings are looked at */
    MOST_RUNS = 4,          /* of a suspect whose runs never agree */
    KNOWN_DISTURBANCES = 3, /* after which far smaller surprises are put down to the point */
    PROBES = 2,             /* suspects that may prove sound before the machine counts as quiet */
};
#define NEAR_LEAD 0.15     /* a share: neighbours this close to the leader may surround a winner */
#define GREAT_SURPRISE 0.4 /* in the logarithm: worth a run before the search has ended */

size_t reference_due(const Runs *runs, const Ranking *ranking)
{
    const Drift *drift = &ranking->drift;
    size_t since = runs->count - 1 - drift->last;
    size_t interval = drift->size > 0       ? MAX(DRIFT_INTERVAL, runs->count / 12)
                      : ranking->noise == 0 ? MAX(QUIET_INTERVAL, 4 * drift->last)
                                            : MAX(QUIET_INTERVAL, 2 * drift->last / 3);
    if (drift->readings < 2)
        return runs->count < LEAST_POINTS ? LEAST_POINTS - runs->count : 0;
    return interval > since ? interval - since : 0;
}

/* How many of the latest runs are of the reference. */
static size_t readings_in_a_row(const Runs *runs, const Value *reference)
{
    size_t count = 0;
    while (count < runs->count && point_compare(points_row(runs->points, runs->count - 1 - count),
                                                reference, runs->points->width) == 0)
        count++;
    return count;
}

void reference_add(const Runs *runs, const Ranking *ranking, bool final, Points *again)
{
    const Drift *drift = &ranking->drift;
    if (drift->reference < 0 || ranking->count < LEAST_POINTS ||
        runs->status[drift->last] != RUN_OK)
        return;
    const Value *reference = points_row(runs->points, drift->reference);
    size_t since = runs->count - 1 - drift->last, in_a_row = readings_in_a_row(runs, reference);
    size_t count = drift->readings < 3 ? 3 - drift->readings
                   : in_a_row          ? drift->unconfirmed && in_a_row < MOST_RUNS
                   : final             ? since >= DRIFT_INTERVAL
                                       : !reference_due(runs, ranking);
    while (count--)
        points_append(again, reference);
}

/* ---- Suspects ---- */

typedef struct {
    const Standing *standing;
    double surprise; /* its cost, less what its neighbours suggest */
    double behind;   /* what they suggest, less the leader's cost */
} Suspect;

/* In steps between levels; many levels count as ten, and other categories as two steps away. */
static double distance(const Space *space, const double *a, const double *b)
{
    double sum = 0;
    for (size_t p = space->n_problem; p < space->n_parameters; p++) {
        const Parameter *parameter = &space->parameters[p];
        double steps = fabs(a[p] - b[p]) * fmin(1, 10.0 / (double)parameter->levels->count);
        sum += parameter->categorical || isnan(steps) ? 4 * (a[p] != b[p]) : steps * steps;
    }
    return sum;
}

static double *level_numbers(const Space *space, const Standing *standings, size_t count)
{
    size_t width = space->n_parameters;
    double *numbers = g_new(double, count *width);
    for (size_t i = 0; i < count; i++)
        for (size_t p = 0; p < width; p++) {
            ssize_t level = points_find(space->parameters[p].levels, &standings[i].point[p]);
            numbers[i * width + p] = level < 0 ? NAN : (double)level;
        }
    return numbers;
}

/* The median standing among the nearest to standing AT, or COUNT if there are too few. Of equally
 * near ones the better are taken, since the others may be disturbed too. */
static size_t median_neighbour(const Space *space, const double *numbers, size_t count, size_t at)
{
    size_t width = space->n_parameters, nearest[NEIGHBOURS + 1] = {0}, found = 0;
    double distances[NEIGHBOURS + 1];
    for (size_t i = 0; i < count; i++) {
        if (i == at)
            continue;
        double d = distance(space, numbers + at * width, numbers + i * width);
        size_t place = found;
        for (; place && distances[place - 1] > d; place--) {
            distances[place] = distances[place - 1];
            nearest[place] = nearest[place - 1];
        }
        distances[place] = d;
        nearest[place] = i;
        found = MIN(found + 1, NEIGHBOURS);
    }
    size_t low = MIN(nearest[0], nearest[1]), high = MAX(nearest[0], nearest[1]);
    return found < NEIGHBOURS ? count : CLAMP(nearest[2], low, high);
}

static void find_suspects(const Space *space, const Ranking *ranking, size_t problem, GArray *found)
{
    const Standing *standings = ranking->standings + ranking->first[problem];
    size_t count = ranking_feasible(ranking, problem), width = space->n_parameters, looked = 0;
    if (count <= NEIGHBOURS)
        return;
    g_autofree double *numbers = level_numbers(space, standings, count);
    double lead = ranking_cost(ranking, standings->median), least = ranking->tolerance;
    if (ranking->disturbed >= KNOWN_DISTURBANCES)
        least = fmax(least, ranking->least_disturbance / 2);
    for (size_t i = 1; i < count; i++) {
        bool close = count <= MANY_POINTS;
        for (size_t j = 0; j < LEADERS && !close; j++)
            close = distance(space, numbers + i * width, numbers + j * width) <= REACH;
        size_t near =
            close && looked++ < MANY_POINTS ? median_neighbour(space, numbers, count, i) : count;
        if (near > i)
            continue;
        double expected = ranking_cost(ranking, standings[near].median);
        Suspect suspect = {&standings[i], ranking_cost(ranking, standings[i].median) - expected,
                           expected - lead};
        if (suspect.surprise > least)
            g_array_append_val(found, suspect);
    }
}

static int compare_suspects(const void *left, const void *right)
{
    const Suspect *a = left, *b = right;
    double x = a->surprise / (NEAR_LEAD / 4 + a->behind),
           y = b->surprise / (NEAR_LEAD / 4 + b->behind);
    return (x < y) - (x > y);
}

void suspects_add(const Space *space, const Ranking *ranking, bool final, size_t most,
                  Points *again)
{
    if (!ranking->relative || !isfinite(ranking->tolerance))
        return;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Suspect));
    for (size_t p = 0; p < ranking->problems->count; p++)
        find_suspects(space, ranking, p, found);
    g_array_sort(found, compare_suspects);
    const Suspect *suspects = (const Suspect *)found->data;
    size_t sound = 0, allowed = PROBES + final + ranking->count / 100;
    for (guint i = 0; i < found->len; i++)
        sound += suspects[i].standing->agreed;
    if (!ranking->disturbed)
        most = MIN(most, allowed - MIN(allowed, sound));

    for (guint i = 0; i < found->len && most; i++) {
        const Suspect *suspect = &suspects[i];
        bool near = suspect->behind<NEAR_LEAD, great = suspect->surprise> GREAT_SURPRISE;
        bool worth = ranking->disturbed ? near || (great && !final && suspect->standing->runs == 1)
                                        : near && (great || final);
        /* Two disturbed runs may agree by chance. */
        bool doubly = ranking->disturbed && final && suspect->surprise > NEAR_LEAD &&
                      suspect->behind < NEAR_LEAD / 3 && suspect->standing->runs == 2;
        if (doubly || (worth && !suspect->standing->agreed && suspect->standing->runs < MOST_RUNS))
            most -= points_add(again, suspect->standing->point);
    }
}

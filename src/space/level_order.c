#include "space/level_order.h"

enum { GRADES = 5, NO_GRADE = -1 };

/* From the lowest to the highest, in lower case. The dashes are those that word processors set. */
static const char *const grades[GRADES] = {
    "|--|very low|lowest|tiny|xs|",
    "|-|\u2212|\u2013|\u2014|(-)|\u22121|minus|low|lo|l|lower|min|minimum|small|short|narrow|slow|"
    "cold|off|no|n|false|none|without|absent|disabled|old|before|baseline|control|",
    "|0|(0)|o|med|medium|mid|middle|centre|center|nominal|normal|",
    "|+|(+)|plus|high|hi|h|higher|upper|max|maximum|large|big|long|wide|fast|hot|on|yes|y|true|"
    "with|present|enabled|new|after|treatment|",
    "|++|very high|highest|huge|"};

static int grade_of(Value level)
{
    g_autofree char *word = g_ascii_strdown(VALUE_STR(level), -1);
    g_autofree char *key = g_strconcat("|", word, "|", NULL);
    for (int grade = 0; grade < GRADES && !strchr(word, '|'); grade++)
        if (strstr(grades[grade], key))
            return grade;
    return NO_GRADE;
}

/* Set ROW_OF each grade to the level that has it, or -1. False unless each has one of its own. */
static bool grade_levels(const Points *levels, ssize_t row_of[GRADES])
{
    for (int grade = 0; grade < GRADES; grade++)
        row_of[grade] = -1;
    for (size_t i = 0; i < levels->count; i++) {
        int grade = grade_of(levels->values[i]);
        if (grade == NO_GRADE || row_of[grade] >= 0)
            return false;
        row_of[grade] = (ssize_t)i;
    }
    return true;
}

bool levels_are_ordinal(const Points *levels)
{
    ssize_t row_of[GRADES];
    for (size_t i = 0; i < levels->count; i++)
        if (value_is_text(levels->values[i]))
            return grade_levels(levels, row_of);
    return true;
}

Points *levels_in_order(const Space *space, size_t variable, const Points *values)
{
    bool declared = variable < space->n_parameters && space->parameters[variable].categorical;
    const Points *all = declared ? space->parameters[variable].levels : NULL;
    Points *levels = points_new(1);
    ssize_t row_of[GRADES];

    if (declared && grade_levels(all, row_of) && grade_levels(values, row_of)) {
        for (int grade = 0; grade < GRADES; grade++)
            if (row_of[grade] >= 0)
                points_append(levels, &values->values[row_of[grade]]);
        return levels;
    }
    for (size_t i = 0; declared && i < all->count; i++)
        if (points_find(values, &all->values[i]) >= 0)
            points_append(levels, &all->values[i]);
    size_t placed = levels->count;
    for (size_t i = 0; i < values->count; i++)
        if (!declared || points_find(all, &values->values[i]) < 0)
            points_append(levels, &values->values[i]);
    points_sort(levels, placed);
    return levels;
}

char *parameter_describe(const Parameter *parameter, size_t most)
{
    const Points *levels = parameter->levels;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < levels->count; i++) {
        if (i + 2 == most && levels->count > most) {
            g_string_append(text, ", ...");
            i = levels->count - 1;
        }
        g_string_append_printf(text, "%s%s", i ? ", " : "", VALUE_STR(levels->values[i]));
        if (parameter->continuous && levels->values[i] == parameter->span.low) {
            g_string_append_printf(text, "..%s%s", VALUE_STR(parameter->span.high),
                                   parameter->logarithmic ? " log" : "");
            i = (size_t)points_find(levels, &parameter->span.high);
        }
    }
    return g_string_free(text, false);
}

/* The fuzzers link the readers alone, with no built-in spaces. */
#include "backends/smm/builtin.h"

char *builtin_space(const char *name G_GNUC_UNUSED)
{
    return NULL;
}

const char *const *builtin_names(void)
{
    static const char *const none[] = {NULL};
    return none;
}

SpaceRules *smm_rules(const Space *space G_GNUC_UNUSED, GError **error)
{
    error_fail(error, "no rules");
    return NULL;
}

/* The built-in spaces, which tune libgpusmm. None of this needs a GPU or the CUDA toolkit. */
#pragma once

#include "space/space.h"

/* NULL-terminated. */
const char *const *builtin_names(void);

/* The YAML text of the space called NAME, or NULL if there is none. Free with g_free(). A name may
 * end in a compute capability other than 9.0, as in "smm-stack-f64-sm80". */
char *builtin_space(const char *name);

/* libgpusmm's rule of validity and derived values for SPACE, which has an smm: section. Only its
 * parameters and settings are read. */
SpaceRules *smm_rules(const Space *space, GError **error);

/* Name, value pairs for the constant columns of a table that libgpusmm can load; NULL-terminated,
 * and empty unless SPACE has an smm: section. FINGERPRINT is the study's. Free with g_strfreev().
 */
char **smm_table_labels(const Space *space, const char *fingerprint);

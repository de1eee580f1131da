/* Checks that the public calls share. */
#pragma once

#include "gpusmm.h"

/* A size or a count of 0 passes: it means that there is nothing to multiply. */
gpusmm_status smm_check_sizes(int m, int n, int k, int count);
gpusmm_status smm_check_base(int base);
gpusmm_status smm_check_precision(gpusmm_precision precision);

/* None is NULL, and each is aligned to BYTES. */
gpusmm_status smm_check_matrices(const void *a, const void *b, const void *c, int bytes);

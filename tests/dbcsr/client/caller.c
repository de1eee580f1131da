#include <stdio.h>

#include "../../../kernels/dbcsr/adapter.h"

void call_libsmm_acc(void)
{
    printf("threaded %d, mixed stack %d\n", libsmm_acc_is_thread_safe(),
           libsmm_acc_process(NULL, NULL, 1, DBCSR_REAL_8, NULL, NULL, NULL, 1, 1, 1, 80, 0, NULL,
                              NULL));
}

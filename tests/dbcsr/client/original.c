/* What libgpusmm_dbcsr has to replace. The caller passes arguments that these do not need. */
enum { ORIGINAL = 99 };

int libsmm_acc_is_thread_safe(void)
{
    return ORIGINAL;
}

int libsmm_acc_process(void)
{
    return ORIGINAL;
}

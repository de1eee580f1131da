void call_libsmm_acc(void);

int main(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    call_libsmm_acc();
    return threads == 0;
}

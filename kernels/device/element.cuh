/* An element of a matrix, real or complex, and its arithmetic. */
#pragma once

template <class T> struct alignas(2 * sizeof(T)) Complex {
    T re, im;
};

#if PARTS == 2

template <class T> using Number = Complex<T>;

template <class T> INLINE Complex<T> number(double re, double im)
{
    return {(T)re, (T)im};
}

template <class T, class U> INLINE Complex<T> convert(Complex<U> x, bool conjugate = false)
{
    return {(T)x.re, (T)(conjugate ? -x.im : x.im)};
}

template <class T> INLINE Complex<T> operator*(Complex<T> x, Complex<T> y)
{
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

template <class T> INLINE Complex<T> operator+(Complex<T> x, Complex<T> y)
{
    return {x.re + y.re, x.im + y.im};
}

template <class T> INLINE void multiply_add(Complex<T> &sum, Complex<T> x, Complex<T> y)
{
    sum = {sum.re + x.re * y.re - x.im * y.im, sum.im + x.re * y.im + x.im * y.re};
}

template <class T> INLINE void add_atomically(Complex<T> *to, Complex<T> x)
{
    atomicAdd(&to->re, x.re);
    atomicAdd(&to->im, x.im);
}

/* A complex product on the tensor cores is four real ones. */
template <int ROWS, int SLICES>
INLINE void mma(Complex<double> *c, const Complex<double> *a, const Complex<double> *b)
{
    constexpr int R = ROWS / 8;
    double as[3][R * SLICES], bs[2][SLICES], cs[2][2 * R];
#pragma unroll
    for (int i = 0; i < R * SLICES; i++) {
        as[0][i] = a[i].re, as[1][i] = a[i].im, as[2][i] = -a[i].im;
        bs[0][i / R] = b[i / R].re, bs[1][i / R] = b[i / R].im;
    }
#pragma unroll
    for (int i = 0; i < 2 * R; i++)
        cs[0][i] = c[i].re, cs[1][i] = c[i].im;
    mma<ROWS, SLICES>(cs[0], as[0], bs[0]);
    mma<ROWS, SLICES>(cs[1], as[0], bs[1]);
    mma<ROWS, SLICES>(cs[0], as[2], bs[1]);
    mma<ROWS, SLICES>(cs[1], as[1], bs[0]);
#pragma unroll
    for (int i = 0; i < 2 * R; i++)
        c[i] = {cs[0][i], cs[1][i]};
}

INLINE Complex<REAL> load_element(const Complex<REAL> *from)
{
    Complex<REAL> x;
    load_global_pair(&from->re, x.re, x.im);
    return x;
}

#else

template <class T> using Number = T;

template <class T> INLINE T number(double re, double)
{
    return (T)re;
}

template <class T, class U> INLINE T convert(U x, bool = false)
{
    return (T)x;
}

template <class T> INLINE void multiply_add(T &sum, T x, T y)
{
    sum += x * y;
}

template <class T> INLINE void add_atomically(T *to, T x)
{
    atomicAdd(to, x);
}

INLINE REAL load_element(const REAL *from)
{
    return load_global(from);
}

#endif

typedef Number<REAL> Element;

INLINE bool is_zero(double re, double im)
{
    return re == 0 && (PARTS == 1 || im == 0);
}

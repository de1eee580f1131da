/* The types of a buffer's elements. This file is compiled both as C and, in front of support.cu,
 * by NVRTC, so it includes nothing. */
#ifndef GPU_ELEMENT_H
#define GPU_ELEMENT_H

#ifndef ELEMENT_FUNCTION
#define ELEMENT_FUNCTION static inline
#endif

typedef enum {
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_BOOL,
    ELEMENT_UINT8,
    ELEMENT_UINT16,
    ELEMENT_UINT32,
    ELEMENT_UINT64,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE
} ElementType;

typedef unsigned long long ElementBits;

/* NOLINTBEGIN(bugprone-branch-clone): a case per type is plainer than merged ones */

ELEMENT_FUNCTION int element_is_real(ElementType type)
{
    return type >= ELEMENT_HALF;
}

ELEMENT_FUNCTION int element_size(ElementType type)
{
    switch (type) {
    case ELEMENT_BOOL:
    case ELEMENT_INT8:
    case ELEMENT_UINT8:
        return 1;
    case ELEMENT_INT16:
    case ELEMENT_UINT16:
    case ELEMENT_HALF:
        return 2;
    case ELEMENT_INT32:
    case ELEMENT_UINT32:
    case ELEMENT_FLOAT:
        return 4;
    default:
        return 8;
    }
}

/* NOLINTEND(bugprone-branch-clone) */

ELEMENT_FUNCTION ElementBits element_get(ElementType type, const void *data, ElementBits index)
{
    switch (element_size(type)) {
    case 1:
        return ((const unsigned char *)data)[index];
    case 2:
        return ((const unsigned short *)data)[index];
    case 4:
        return ((const unsigned *)data)[index];
    default:
        return ((const ElementBits *)data)[index];
    }
}

ELEMENT_FUNCTION void element_put(ElementType type, void *data, ElementBits index, ElementBits bits)
{
    switch (element_size(type)) {
    case 1:
        ((unsigned char *)data)[index] = (unsigned char)bits;
        break;
    case 2:
        ((unsigned short *)data)[index] = (unsigned short)bits;
        break;
    case 4:
        ((unsigned *)data)[index] = (unsigned)bits;
        break;
    default:
        ((ElementBits *)data)[index] = bits;
    }
}

typedef union {
    float single;
    unsigned single_bits;
    double full;
    ElementBits full_bits;
} ElementPun;

/* A half is a float with 13 fewer fraction bits and an exponent bias that is less by 112. */
#define HALF_RESCALE 5.192296858534828e33f /* 2^112 */

ELEMENT_FUNCTION double half_decode(unsigned bits)
{
    ElementPun pun;
    pun.single_bits = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    if ((bits & 0x7c00) == 0x7c00)
        pun.single_bits |= 0x7f800000;
    return pun.single * HALF_RESCALE;
}

ELEMENT_FUNCTION unsigned half_encode(double value)
{
    ElementPun pun;
    pun.single = (float)value / HALF_RESCALE;
    unsigned size = ((pun.single_bits & 0x7fffffff) + 0x1000) >> 13;
    return (pun.single_bits >> 16 & 0x8000) | (size < 0x7c00 ? size : 0x7c00);
}

ELEMENT_FUNCTION double element_decode(ElementType type, ElementBits bits)
{
    ElementPun pun;
    int unused = 64 - 8 * element_size(type);
    switch (type) {
    case ELEMENT_HALF:
        return half_decode((unsigned)bits);
    case ELEMENT_FLOAT:
        pun.single_bits = (unsigned)bits;
        return pun.single;
    case ELEMENT_DOUBLE:
        pun.full_bits = bits;
        return pun.full;
    default:
        return type < ELEMENT_BOOL ? (double)((long long)(bits << unused) >> unused) : (double)bits;
    }
}

/* VALUE must be in the type's range. A fraction is dropped. */
ELEMENT_FUNCTION ElementBits element_encode(ElementType type, double value)
{
    ElementPun pun;
    switch (type) {
    case ELEMENT_HALF:
        return half_encode(value);
    case ELEMENT_FLOAT:
        pun.single = (float)value;
        return pun.single_bits;
    case ELEMENT_DOUBLE:
        pun.full = value;
        return pun.full_bits;
    default:
        return type < ELEMENT_BOOL ? (ElementBits)(long long)value : (ElementBits)value;
    }
}

/* Uniform on [0, 1): the SplitMix64 output at position INDEX. */
ELEMENT_FUNCTION double element_uniform(ElementBits seed, ElementBits index)
{
    ElementBits x = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return (double)((x ^ x >> 31) >> 11) * (1.0 / 9007199254740992.0);
}

/* A number from [LOW, LOW + WIDTH) that depends only on SEED and INDEX. */
ELEMENT_FUNCTION double element_draw(ElementType type, double low, double width, ElementBits seed,
                                     ElementBits index)
{
    double offset = width * element_uniform(seed, index);
    return low + (element_is_real(type) ? offset : (double)(ElementBits)offset);
}

/* Whether GOT is within ABSOLUTE + RELATIVE |wanted| of WANTED. NaN never is. */
ELEMENT_FUNCTION int element_close(ElementType type, ElementBits got, ElementBits wanted,
                                   double absolute, double relative)
{
    if (!element_is_real(type) && absolute == 0 && relative == 0)
        return got == wanted;
    double x = element_decode(type, got), y = element_decode(type, wanted);
    return x == y || (x > y ? x - y : y - x) - relative * (y < 0 ? -y : y) <= absolute;
}

#endif

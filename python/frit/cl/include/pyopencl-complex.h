// `cfloat_t` and its functions, and `cdouble_t` and its functions if PYOPENCL_DEFINE_CDOUBLE is
// defined. Each has a guard of its own, since a later include may be the first to ask for doubles.

#ifndef FRIT_CFLOAT_H
#define FRIT_CFLOAT_H

#define FRIT_REAL float
#define FRIT_COMPLEX cfloat_t
#define FRIT_C(name) cfloat_##name
#define FRIT_OWN(name) frit_cfloat_##name
#define FRIT_LIMIT(name) FLT_##name
#include "frit-complex.h"

// A macro, because it takes either precision.
#define cfloat_cast(z) cfloat_new((float)(z).x, (float)(z).y)

#endif

#if defined(PYOPENCL_DEFINE_CDOUBLE) && !defined(FRIT_CDOUBLE_H)
#define FRIT_CDOUBLE_H

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define FRIT_REAL double
#define FRIT_COMPLEX cdouble_t
#define FRIT_C(name) cdouble_##name
#define FRIT_OWN(name) frit_cdouble_##name
#define FRIT_LIMIT(name) DBL_##name
#include "frit-complex.h"

#define cdouble_cast(z) cdouble_new((double)(z).x, (double)(z).y)

#endif

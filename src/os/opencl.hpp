#pragma once

// OpenCL's declarations, with the table of a driver's functions.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

// On Windows that includes the system's headers, which define some ordinary words as macros.
#ifdef _WIN32
#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR
#endif

"""The constants of cuBLAS, which programs import. Its functions take addresses, and are missing."""

CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C = range(3)
CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER = range(2)
CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT = range(2)
CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT = range(2)

// O'Neill's PCG64: a linear congruential generator modulo 2^128, whose states each give 64 bits.
// A CPU's work-item holds neighbouring states in the lanes of a vector, and a GPU's holds one.

#define JOINED_NOW(a, b) a##b
#define JOINED(a, b) JOINED_NOW(a, b)

#if LANES > 1
#define IN_LANES(Type) JOINED(Type, LANES)
#define LANE_NUMBERS (ulong8)(0, 1, 2, 3, 4, 5, 6, 7)
#define FIRST_LANE(x) (x).s0
#define INLINE __attribute__((always_inline))
#else
#define IN_LANES(Type) Type
#define LANE_NUMBERS 0
#define FIRST_LANE(x) (x)
// A GPU's compiler inlines by itself, and Oclgrind cannot run inlined functions of structs.
#define INLINE
#endif

typedef IN_LANES(ulong) V;
typedef struct { V high, low; } Wide;
// Any number of the generator's steps take a state to `state * factor + addend`.
typedef struct { Wide factor, addend; } Jump;
typedef struct { Wide state; Jump stride; } Cursor;

#define STREAM ulong state_high, ulong state_low, ulong increment_high, ulong increment_low
#define THE_STREAM state_high, state_low, increment_high, increment_low

INLINE Wide whole_product(V a, V b) {
    Wide product;
#if LANES > 1
    // Vector units multiply halves, and a driver's `mul_hi` may take one lane at a time.
    const V mask = 0xffffffffUL;
    const V lowest = (a & mask) * (b & mask);
    const V middle = (a >> 32) * (b & mask) + (lowest >> 32);
    const V other = (a & mask) * (b >> 32) + (middle & mask);
    product.high = (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
    product.low = (other << 32) | (lowest & mask);
#else
    product.high = mul_hi(a, b);
    product.low = a * b;
#endif
    return product;
}

INLINE Wide multiply_add(Wide a, Wide b, Wide c) {
    Wide sum = whole_product(a.low, b.low);
    sum.low += c.low;
    sum.high += a.low * b.high + a.high * b.low + c.high + (sum.low < c.low ? (V)1 : (V)0);
    return sum;
}

INLINE Jump doubled(Jump jump) {
    const Wide zero = {(V)0, (V)0};
    jump.addend = multiply_add(jump.addend, jump.factor, jump.addend);
    jump.factor = multiply_add(jump.factor, jump.factor, zero);
    return jump;
}

// Starts at the output `place`, by Brown's method of repeated doubling. Each later output is
// `stride` further on, which is a power of two.
INLINE Cursor cursor_at(STREAM, long place, int stride) {
    Jump jump = {{(V)FACTOR_HIGH, (V)FACTOR_LOW}, {(V)increment_high, (V)increment_low}};
    Cursor cursor = {{(V)state_high, (V)state_low}, jump};
    // An output comes from the state after its step.
    const V steps = (V)(place + 1) + LANE_NUMBERS;
    for (ulong bit = 1; bit <= place + LANES || bit <= stride; bit *= 2) {
        const Wide moved = multiply_add(cursor.state, jump.factor, jump.addend);
        cursor.state.high = (steps & bit) != 0 ? moved.high : cursor.state.high;
        cursor.state.low = (steps & bit) != 0 ? moved.low : cursor.state.low;
        if (bit == stride) cursor.stride = jump;
        jump = doubled(jump);
    }
    return cursor;
}

INLINE V next_output(Cursor *cursor) {
    const V folded = cursor->state.high ^ cursor->state.low, turn = cursor->state.high >> 58;
    cursor->state = multiply_add(cursor->state, cursor->stride.factor, cursor->stride.addend);
    return (folded >> turn) | (folded << (-turn & 63));
}

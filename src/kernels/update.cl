// An optimiser's step for the parameters that EACH numbers. A unit is SPAN elements of one of them.
//
// A rule works on vectors or on single elements, of the type X. It changes `p` by the gradient `g`,
// and finds its state through the pointers `a`, `b` and `c`. A pointer that the rule does not need
// repeats the one before it. The rule's numbers are `k2` to `k9`.

#define AT(X, pointer) (*(global X *)(pointer + i))

#define sgd(X)                                                 \
    const T rate = k2, momentum = k3, kept = k4, nesterov = k5; \
    if (momentum != 0) {                                       \
        const X velocity = AT(X, a) * momentum + g * kept;     \
        AT(X, a) = velocity;                                   \
        g = nesterov != 0 ? g + velocity * momentum : velocity; \
    }                                                          \
    p -= g * rate;

#define adam(X)                                                                            \
    const T rate = k2, shrink = k3, new_share = k4, old_square_share = k5, new_square_share = k6; \
    const T unbias = k7, epsilon = k8, amsgrad = k9;                                       \
    const X average = AT(X, a) + (g - AT(X, a)) * new_share;                               \
    X square = AT(X, b) * old_square_share + g * g * new_square_share;                     \
    AT(X, a) = average;                                                                    \
    AT(X, b) = square;                                                                     \
    if (amsgrad != 0) AT(X, c) = square = AT(X, c) > square ? AT(X, c) : square;           \
    p = p * shrink - average / (sqrt(square) * unbias + epsilon) * rate;

#define rmsprop(X)                                                                  \
    const T rate = k2, old_share = k3, new_share = k4, epsilon = k5, momentum = k6, centered = k7; \
    X square = AT(X, a) * old_share + g * g * new_share;                            \
    AT(X, a) = square;                                                              \
    if (centered != 0) {                                                            \
        const X average = AT(X, c) + (g - AT(X, c)) * new_share;                    \
        AT(X, c) = average;                                                         \
        square -= average * average;                                                \
    }                                                                               \
    g /= sqrt(square) + epsilon;                                                    \
    if (momentum != 0) AT(X, b) = g = AT(X, b) * momentum + g;                      \
    p -= g * rate;

#define STEP(X)                                  \
    {                                            \
        X p = AT(X, parameter);                  \
        X g = *(global const X *)(gradient + i) * direction; \
        if (decay != 0) g += p * decay;          \
        RULE(X)                                  \
        AT(X, parameter) = p;                    \
    }

#define ARGUMENTS(n) \
    , long size##n, global const T *g##n, global T *p##n, global T *a##n, global T *b##n, global T *c##n
#define FIND(n)                                                              \
    if (i < size##n) {                                                       \
        size = size##n, gradient = g##n, parameter = p##n, a = a##n, b = b##n, c = c##n; \
        break;                                                               \
    }                                                                        \
    i -= (size##n + SPAN - 1) / SPAN * SPAN;

kernel void update(UNITS, T direction, T decay, T k2, T k3, T k4, T k5, T k6, T k7, T k8,
                   T k9 EACH(ARGUMENTS)) {
    FOR_EACH_UNIT {
        long i = unit * SPAN, size = 0;
        global const T *gradient = 0;
        global T *parameter = 0, *a = 0, *b = 0, *c = 0;
        do {
            EACH(FIND)
        } while (0);
        const long end = min(i + SPAN, size);
        for (; i + LANES <= end; i += LANES) STEP(V)
        for (; i < end; ++i) STEP(T)
    }
}

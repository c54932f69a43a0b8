// Distributions that are drawn by rejection. Each element has a stream of its own, so its value
// depends on nothing but the key and its place. `combine` is the counter-based generator.

typedef struct {
    ulong key;
    ulong drawn;
} Stream;

// In (0, 1).
double uniform(Stream *stream) {
    return ((combine(stream->key, stream->drawn++) >> 12) + 0.5) * 0x1p-52;
}

double normal(Stream *stream) {
    const double radius = sqrt(-2 * log(uniform(stream)));
    return radius * cospi(2 * uniform(stream));
}

// Marsaglia and Tsang, "A simple method for generating gamma variables". It gives the logarithm,
// since a small shape's values underflow.
double log_gamma_variate(Stream *stream, double shape) {
    const double boost = shape < 1 ? log(uniform(stream)) / shape : 0;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3, c = rsqrt(9 * d);
    if (!isfinite(d)) return d;
    while (true) {
        const double x = normal(stream), root = 1 + c * x, v = root * root * root;
        if (root > 0 && log(uniform(stream)) < x * x / 2 + d * (1 - v + log(v))) {
            return log(d * v) + boost;
        }
    }
}

// Splits at the median of n uniform numbers, which has a beta distribution, until few are left
// (Knuth, "Seminumerical algorithms", 3.4.1).
double binomial_variate(Stream *stream, double n, double p) {
    double count = 0;
    while (n > 16) {
        const double rank = floor(n / 2) + 1;
        const double below = log_gamma_variate(stream, rank);
        const double median = 1 / (1 + exp(log_gamma_variate(stream, n + 1 - rank) - below));
        const bool within = median < p;
        count += within ? rank : 0;
        n = within ? n - rank : rank - 1;
        p = within ? (p - median) / (1 - median) : p / median;
    }
    for (; n > 0; --n) count += uniform(stream) < p;
    return count;
}

// This splits too, at the time at which a Poisson process has had most of its expected events.
double poisson_variate(Stream *stream, double mean) {
    double count = 0;
    while (mean > 16) {
        const double events = floor(mean * 7 / 8), time = exp(log_gamma_variate(stream, events));
        if (time >= mean) return count + binomial_variate(stream, events - 1, mean / time);
        count += events;
        mean -= time;
    }
    const double limit = exp(-mean);
    for (double product = uniform(stream); product > limit; product *= uniform(stream)) ++count;
    return count;
}

kernel void sample(UNITS, global const double *first, global const double *second,
                   global double *out, long key, long distribution) {
    FOR_EACH_UNIT {
        Stream stream = {combine(key, unit), 0};
        if (distribution == 0) out[unit] = log_gamma_variate(&stream, first[unit]);
        if (distribution == 1) out[unit] = binomial_variate(&stream, first[unit], second[unit]);
        if (distribution == 2) out[unit] = poisson_variate(&stream, first[unit]);
    }
}

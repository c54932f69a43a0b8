// The eigensystem of diag(d) + z zᵀ. Its eigenvalues are the roots of the secular equation
// 1 + Σ z² / (d - λ) = 0, one above each pole d. A *slot* is a position in the sorted diagonal.

#define THIS_SLOT const long i = unit % n, start = unit - i

// Orders all bits, so that the ranks are a permutation whatever the numbers are.
long key_of(double x) { return as_long(x) < 0 ? as_long(x) ^ LONG_MAX : as_long(x); }

kernel void rank(UNITS, long n, global const double *numbers, global long *order, global double *sorted) {
    FOR_EACH_UNIT {
        THIS_SLOT;
        const long own = key_of(numbers[unit]);
        long place = start;
        for (long k = 0; k < n; ++k) {
            const long other = key_of(numbers[start + k]);
            place += (other < own) | ((other == own) & (k < i));
        }
        order[place] = i;
        sorted[place] = numbers[unit];
    }
}

// Deflation gives a zero z to each slot whose pole is an eigenvalue but for rounding. Either its z is
// negligible, or the next pole is so close that a rotation can move all of its z there. `turns` gets the
// cosine and the sine of that rotation; a slot without one has a zero sine.
kernel void deflate(UNITS, long n, global const long *order, global const double *given, double threshold,
                    global double *d, global double *z, global double2 *turns) {
    FOR_EACH_UNIT {
        const long start = unit * n;
        double squares = 0, largest_d = 0, largest_z = 0;
        for (long k = start; k < start + n; ++k) {
            z[k] = given[start + order[k]];
            squares += z[k] * z[k];
            largest_z = fmax(largest_z, fabs(z[k]));
            if (d[k] < PADDING) largest_d = fmax(largest_d, fabs(d[k]));
        }
        const double norm = sqrt(squares), negligible = threshold * fmax(largest_d, largest_z / norm);
        long last = -1;
        for (long k = start; k < start + n; ++k) {
            turns[k] = (double2)(1, 0);
            if (!(fabs(z[k]) * norm > negligible)) {
                z[k] = 0;
                continue;
            }
            if (last >= 0) {
                const double both = sqrt(z[last] * z[last] + z[k] * z[k]), gap = d[k] - d[last];
                const double cosine = z[k] / both, sine = z[last] / both, low = d[last];
                if (fabs(cosine * sine * gap) <= negligible) {
                    turns[last] = (double2)(cosine, sine);
                    d[last] = low + sine * sine * gap;
                    d[k] = low + cosine * cosine * gap;
                    z[last] = 0;
                    z[k] = both;
                }
            }
            last = k;
        }
    }
}

// The secular function at `origin + shift` without the pole `own`, its slope, and the size of its terms.
double3 secular_rest(long n, global const double *d, global const double *z, long own, double shift) {
    const double origin = d[own];
    double3 sums = (double3)(1, 0, 1);
    for (long k = 0; k < n; ++k) {
        const double ratio = z[k] == 0 || k == own ? 0 : z[k] / ((d[k] - origin) - shift);
        sums += (double3)(z[k] * ratio, ratio * ratio, fabs(z[k] * ratio));
    }
    return sums;
}

// The distance of a root from the pole `own`, which is on that side of it and within `high`. A step
// solves for that pole with a straight line for the rest. If steps are slow, the bits are bisected.
double distance_to_root(long n, global const double *d, global const double *z, long own, double side,
                        double high) {
    const double weight = z[own] * z[own];
    double low = 0x1p-600, t = high;
    for (int step = 0; as_long(high) - as_long(low) > 1; ++step) {
        const double3 rest = secular_rest(n, d, z, own, side * t);
        const double value = side * rest.x - weight / t;
        if (fabs(value) <= DBL_EPSILON * (rest.z + weight / t)) break;
        if (value > 0) high = t; else low = t;
        const double b = side * rest.x - rest.y * t, root = sqrt(b * b + 4 * rest.y * weight);
        t = b > 0 ? 2 * weight / (b + root) : (root - b) / (2 * rest.y);
        if (!(t > low && t < high) || (step >= 8 && step % 2 == 1))
            t = as_double(as_long(low) + (as_long(high) - as_long(low)) / 2);
    }
    return t;
}

// A root is kept as its nearer pole and its offset from that, so that its distances are all accurate.
kernel void find_roots(UNITS, long n, global const double *d, global const double *z, global double2 *roots,
                       global double *values) {
    FOR_EACH_UNIT {
        THIS_SLOT;
        double2 root = (double2)(d[unit], 0);
        if (z[unit] != 0) {
            long next = i + 1, own = i;
            while (next < n && z[start + next] == 0) ++next;
            double reach = 0;
            if (next < n) {
                reach = (d[start + next] - d[unit]) / 2;
                if (secular_rest(n, d + start, z + start, i, reach).x < z[unit] * z[unit] / reach) own = next;
            } else {
                for (long k = start; k < start + n; ++k) reach += z[k] * z[k];
            }
            const double side = own == i ? 1 : -1;
            root = (double2)(d[start + own], side * distance_to_root(n, d + start, z + start, own, side, reach));
        }
        roots[unit] = root;
        values[unit] = root.x + root.y;
    }
}

// The z for which the computed roots are exact. Eigenvectors that are made of it are orthogonal,
// as Gu and Eisenstat showed.
kernel void fit_weights(UNITS, long n, global const double *d, global const double *z,
                        global const double2 *roots, global double *weights) {
    FOR_EACH_UNIT {
        THIS_SLOT;
        double product = z[unit] != 0;
        for (long k = start; k < (z[unit] != 0 ? start + n : 0); ++k) {
            const double to_root = (roots[k].x - d[unit]) + roots[k].y;
            if (z[k] != 0) product *= k == unit ? to_root : to_root / (d[k] - d[unit]);
        }
        weights[unit] = copysign(sqrt(fabs(product)), z[unit]);
    }
}

// A unit writes one column. It goes down the slots and undoes the rotations, each of which mixes its
// slot with the one that is carried along.
kernel void make_vectors(UNITS, long n, global const long *rows, global const long *slots,
                         global const double *d, global const double *weights, global const double2 *turns,
                         global const double2 *roots, global double *vectors) {
    FOR_EACH_UNIT {
        THIS_SLOT;
        const long own = start + slots[unit];
        const double2 root = roots[own];
        const bool is_deflated = weights[own] == 0;
#define ELEMENT(k) (is_deflated ? k == own : weights[k] == 0 ? 0 : weights[k] / ((d[k] - root.x) - root.y))
#define PUT(k, x) vectors[(start + rows[k]) * n + i] = (x)
        double squares = 0, carried = 0;
        int poles = 0;
        for (long k = start; k < start + n; ++k) squares += ELEMENT(k) * ELEMENT(k), poles += weights[k] != 0;
        // A pole that is left alone keeps its vector as it is.
        const double scale = poles == 1 ? 1 / ELEMENT(own) : 1 / sqrt(squares);
        long carrier = -1;
        for (long k = start + n - 1; k >= start; --k) {
            const double x = ELEMENT(k) * scale;
            const double2 turn = turns[k];
            if (weights[k] == 0 && turn.y == 0) {
                PUT(k, x);
                continue;
            }
            if (carrier >= 0) PUT(carrier, turn.x * carried - turn.y * x);
            carried = turn.x * x + turn.y * carried;
            carrier = k;
        }
        if (carrier >= 0) PUT(carrier, carried);
    }
}

// Adds values into bins. K is the type of the keys and E that of the edges, if there are EDGES.
// With COUNTS there is one value for all keys, so the bins count keys and multiply at the end.

#ifdef EDGES

// G is the type in which a key's bin is guessed.
#define PREPARE_BINS                                        \
    edges += edges_start;                                   \
    const E first_edge = edges[0], last_edge = edges[bins]; \
    const G scale = (G)bins / ((G)last_edge - (G)first_edge);
#define BIN_OF(key) bin_between(CONVERTED(key), edges, (int)bins, first_edge, last_edge, scale)

// The guess is right for nearly every key if the bins are equal. Only the edges themselves decide.
int bin_between(E key, global const E *edges, int bins, E first, E last, G scale) {
    if (!(ORDER(key) >= ORDER(first)) | (ORDER(key) > ORDER(last))) return -1;
    const G guess = ((G)key - (G)first) * scale;
    const uint last_bin = bins - 1;
    int bin = min((uint)(int)(guess < (G)last_bin ? guess : (G)last_bin), last_bin);
    if ((ORDER(key) >= ORDER(edges[bin])) & (ORDER(key) < ORDER(edges[bin + 1]))) return bin;
    bin = 0;
    // A search by quarters is arithmetic, where one by halves becomes branches that a CPU mispredicts.
    for (int left = bins; left > 1;) {
        left = (left - 1) / 4 + 1;
        int passed = 0;
        for (int probe = 1; probe < 4; ++probe) {
            passed += ORDER(key) >= ORDER(edges[min((uint)bin + probe * left, last_bin)]);
        }
        bin = min((uint)bin + passed * left, last_bin);
    }
    return bin;
}

#else

#define PREPARE_BINS
#define BIN_OF(key) ((ulong)(key) < (ulong)bins ? (int)(key) : -1)

#endif

#define SOURCES                                                                                  \
    global const K *keys, long keys_start, global const M *values, long values_start, long step, \
        global const E *edges, long edges_start, long n, long bins
#define PREPARE         \
    keys += keys_start; \
    PREPARE_BINS
#define VALUE(i) LOAD(values, values_start + (i))

// S is the type of a sum. Integers of every size wrap round alike as ulong.
#ifdef FLOATS
typedef T S;
#else
typedef ulong S;
#endif

void add_to(global M *totals, long bin, S sum) {
    const S total = (S)LOAD(totals, bin) + sum;
#ifdef BOOLS
    totals[bin] = total != 0;
#else
    STORE(totals, bin, (T)total);
#endif
}

#if defined(BLOCK)

// Where a CPU's tables would be too large, each unit reads all keys and adds to a range of the bins.
// It lists its own keys of a block first, since a branch for each would be mispredicted.
kernel void add_to_range(UNITS, SOURCES, global M *totals, long span) {
    PREPARE
    FOR_EACH_UNIT {
        const long first = unit * span, size = clamp(bins - first, 0L, span);
        for (long start = 0; start < n; start += BLOCK) {
            int own[BLOCK];
            int count = 0;
            for (long i = start, end = min(start + BLOCK, n); i < end; ++i) {
                own[count] = (int)i;
                count += (ulong)keys[i] - first < (ulong)size;
            }
            for (int k = 0; k < count; ++k) add_to(totals, keys[own[k]], (S)VALUE(own[k] * step));
        }
    }
}

#elif !defined(TABLE)

// On a CPU each unit adds a chunk into a table of its own, and the tables are then added in order.
// A bin that got nothing is not written, since it may belong to a view of another dtype.
#if defined(COUNTS)
typedef uint A;
#else
typedef S A;
#endif
#if defined(FLOATS) && !defined(COUNTS)
#define NOTHING ((A)(-0.0f))
#define IS_NOTHING(sum) ((sum) == 0 && signbit(sum))
#else
#define NOTHING 0
#define IS_NOTHING(sum) ((sum) == 0)
#endif

kernel void fill_tables(UNITS, SOURCES, global A *tables, long pitch, long span) {
    PREPARE
    FOR_EACH_UNIT {
        global A *const table = tables + unit * pitch;
        for (long bin = 0; bin < bins; ++bin) table[bin] = NOTHING;
        for (long i = unit * span, end = min(i + span, n); i < end; ++i) {
            const int bin = BIN_OF(keys[i]);
#ifdef COUNTS
            if (bin >= 0) ++table[bin];
#else
            if (bin >= 0) table[bin] += (A)VALUE(i);
#endif
        }
    }
}

kernel void add_tables(UNITS, global M *totals, global const M *values, long values_start,
                       global const A *tables, long pitch, long count) {
    FOR_EACH_UNIT {
        A sum = NOTHING;
        for (long table = 0; table < count; ++table) sum += tables[table * pitch + unit];
        if (IS_NOTHING(sum)) continue;
#ifdef COUNTS
        add_to(totals, unit, (S)sum * (S)VALUE(0));
#else
        add_to(totals, unit, sum);
#endif
    }
}

#else

// On a GPU a bin is an integer of WORDS words, to which work-items add with 32-bit atomics. Each
// passes on the carry that its own addition caused, so the sum does not depend on their order.
// `digits` are signed, and have the weights of the words.
#define ADD_WORDS(words, stride, digits)                                              \
    {                                                                                 \
        long sum = 0;                                                                 \
        for (int w = 0; w < WORDS; ++w) {                                             \
            sum = (sum >> 32) + digits[w];                                            \
            if ((uint)sum != 0) sum += atomic_add((words) + w * (stride), (uint)sum); \
        }                                                                             \
    }

#if defined(COUNTS)

void split(T value, uint top, long *digits) { digits[0] = 1; }

#elif !defined(FLOATS)

void split(T value, uint top, long *digits) {
    UNROLLED for (int w = 0; w < WORDS; ++w) digits[w] = (uint)((ulong)value >> (32 * w));
}

#else

// Floats are added in fixed point. A first pass finds each bin's `top`, the largest exponent of its
// values. That exponent's leading bit is the highest below the last word, which takes the carries.
// So 96 bits are kept of the largest double, and 64 of the largest float.
#define SCALED
#if WORDS == 4
#define BITS(value) as_ulong(value)
#define FRACTION 52
#define SPECIAL 0x7ffu
#else
#define BITS(value) ((ulong)as_uint(value))
#define FRACTION 23
#define SPECIAL 0xffu
#endif
#define SIGN ((ulong)(SPECIAL + 1) << FRACTION)
#define EXPONENT(bits) ((uint)((bits) >> FRACTION) & SPECIAL)

// A top of 0 means that the bin got nothing but -0, which changes no total.
uint top_of(T value) { return BITS(value) == SIGN ? 0 : max(EXPONENT(BITS(value)), 1u); }

void split(T value, uint top, long *digits) {
    const ulong bits = BITS(value);
    const ulong leading = EXPONENT(bits) != 0 ? 1UL << 63 : 0;
    const ulong significand = leading | (bits << (64 - FRACTION) >> 1);
    const int dropped = top - top_of(value);
    UNROLLED for (int w = 0; w < WORDS - 1; ++w) {
        const int shift = dropped + 32 * (w + 3 - WORDS);
        const long digit = (uint)(shift < 0 ? significand << -shift : shift < 64 ? significand >> shift : 0);
        digits[w] = bits & SIGN ? -digit : digit;
    }
    digits[WORDS - 1] = 0;
    if (top != SPECIAL) return;
    // Finite values no longer matter to this bin, so its words count the others.
    digits[0] = value == (T)INFINITY;
    digits[1] = value == -(T)INFINITY;
    digits[2] = value != value;
}

// The nearest float to a bin's integer.
T joined(global const uint *words, uint top) {
    if (top == SPECIAL) {
        if (words[2] != 0 || (words[0] != 0 && words[1] != 0)) return (T)NAN;
        return words[0] != 0 ? (T)INFINITY : -(T)INFINITY;
    }
    ulong low = upsample(words[1], words[0]);
    ulong high = WORDS == 4 ? upsample(words[WORDS - 1], words[2]) : (ulong)(long)(int)words[2];
    const bool is_negative = (long)high < 0;
    if (is_negative) {
        low = -low;
        high = ~high + (low == 0);
    }
    // The last bit that is kept also says whether any was lost, so the conversion rounds only once.
    const int lost = 64 - (int)clz(high);
    if (lost > 0) low = (high << (64 - lost)) | (low >> lost) | (low << (64 - lost) != 0);
    const T size = ldexp((T)low, lost + (int)top - (int)(SPECIAL / 2) - (32 * (WORDS - 1) - 1));
    return is_negative ? -size : size;
}

#endif

#ifdef COUNTS
#define VALUE_AT(i) 0
#else
#define VALUE_AT(i) VALUE((i) * step)
#endif

// Runs the statements with each `value` and its `bin`. A work-item issues several loads before it
// uses any.
#define FOR_EACH_VALUE(statements)                                             \
    for (long start = get_group_id(0) * (long)(ITEMS * GROUP) + me; start < n; \
         start += get_num_groups(0) * (long)(ITEMS * GROUP)) {                 \
        K own_keys[ITEMS];                                                     \
        T own_values[ITEMS];                                                   \
        UNROLLED for (int k = 0; k < ITEMS; ++k) {                             \
            const long i = min(start + k * GROUP, n - 1);                      \
            own_keys[k] = keys[i];                                             \
            own_values[k] = VALUE_AT(i);                                       \
        }                                                                      \
        UNROLLED for (int k = 0; k < ITEMS; ++k) {                             \
            const int bin = start + k * GROUP < n ? BIN_OF(own_keys[k]) : -1;  \
            const T value = own_values[k];                                     \
            if (bin >= 0) { statements }                                       \
        }                                                                      \
    }

// A work-group adds into a table in local memory, and then adds that to the bins. If there is a slot
// for every bin, neighbouring work-items use different copies of it, which lie in different banks.
// Otherwise a slot belongs to the first bin that asks for it, and the other bins are added to
// directly. A frequent bin is likely to be first, so few atomics queue up at one global address.
#define PREPARE_TABLE(words)                                                       \
    local uint table[TABLE];                                                       \
    const int me = get_local_id(0), cells = (int)(slots * copies);                 \
    const bool has_owners = slots < bins;                                          \
    local uint *const owners = table + cells * (words);                            \
    for (int i = me; i < cells * ((words) + has_owners); i += GROUP) table[i] = 0; \
    barrier(CLK_LOCAL_MEM_FENCE);
#define CELL(slot, copy) ((slot) * (int)copies + ((copy) & ((int)copies - 1)))
#define CELL_FOR(bin) (has_owners ? claim(owners, (uint)slots, bin) : CELL(bin, me))
#define BIN_IN(slot) (has_owners ? (int)owners[slot] - 1 : (slot))

// Returns -1 if another bin has the slot.
int claim(local uint *owners, uint slots, uint bin) {
    const uint slot = mul_hi(bin * 0x9e3779b1u, slots);
    const uint owner = atomic_cmpxchg(owners + slot, 0u, bin + 1);
    return owner == 0 || owner == bin + 1 ? (int)slot : -1;
}

kernel void clear_words(UNITS, global uint *words) {
    FOR_EACH_UNIT words[unit] = 0;
}

// The tops come after the words of all bins.
#define TOPS (sums + bins * WORDS)

#ifdef SCALED

kernel void find_tops(SOURCES, global uint *sums, long slots, long copies) {
    PREPARE
    PREPARE_TABLE(1)
    FOR_EACH_VALUE(
        const int cell = CELL_FOR(bin);
        if (cell >= 0) atomic_max(table + cell, top_of(value));
        else atomic_max(TOPS + bin, top_of(value));
    )
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = me; slot < slots; slot += GROUP) {
        uint top = 0;
        for (int copy = me; copy < me + (int)copies; ++copy) top = max(top, table[CELL(slot, copy)]);
        if (top != 0) atomic_max(TOPS + BIN_IN(slot), top);
    }
}

#define TOP_OF_BIN(bin) TOPS[bin]
#else
#define TOP_OF_BIN(bin) 0
#endif

kernel void add_words(SOURCES, global uint *sums, long slots, long copies) {
    PREPARE
    PREPARE_TABLE(WORDS)
    long digits[WORDS];
    FOR_EACH_VALUE(
        split(value, TOP_OF_BIN(bin), digits);
        const int cell = CELL_FOR(bin);
        if (cell >= 0) ADD_WORDS(table + cell, cells, digits)
        else ADD_WORDS(sums + (long)bin * WORDS, 1, digits)
    )
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = me; slot < slots; slot += GROUP) {
        const long bin = BIN_IN(slot);
        if (bin < 0) continue;
        UNROLLED for (int w = 0; w < WORDS; ++w) digits[w] = 0;
        for (int copy = me; copy < me + (int)copies; ++copy) {
            UNROLLED for (int w = 0; w < WORDS; ++w) digits[w] += table[w * cells + CELL(slot, copy)];
        }
        ADD_WORDS(sums + bin * WORDS, 1, digits)
    }
}

kernel void add_sums(UNITS, global M *totals, global const M *values, long values_start,
                     global const uint *sums) {
    const long bins = units;
    FOR_EACH_UNIT {
#if defined(SCALED)
        if (TOPS[unit] != 0) add_to(totals, unit, joined(sums + unit * WORDS, TOPS[unit]));
#elif defined(COUNTS)
        if (sums[unit] != 0) add_to(totals, unit, (S)sums[unit] * (S)VALUE(0));
#else
        if (sums[unit] != 0) add_to(totals, unit, sums[unit]);
#endif
    }
}

#endif

#include "codegen/team_reduction.hpp"

namespace frit::codegen {
namespace {

constexpr int warp = 32;

// The `do` loop is for `Quirk::copies_code_after_skipped_barrier`, and the volatile load for
// `Quirk::delays_local_loads`.
constexpr std::string_view through_local_memory = R"(
local $T* mine = (local $T*)scratch + get_local_id(0);
*mine = a;
int distance = lanes;
do {
    distance /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) {
        const $T b = mine[distance * spacing];
        *mine = a = $C;
    }
} while (distance > 1);
barrier(CLK_LOCAL_MEM_FENCE);
a = ((volatile local $T*)mine)[-lane * spacing];
barrier(CLK_LOCAL_MEM_FENCE);
return a;)";

// The last shuffle makes all lanes agree even where the operation is not quite commutative, as
// the maximum of 0 and -0 is not.
constexpr std::string_view within_warp = R"(
const int place = get_local_id(0) % 32;
#pragma unroll
for (int distance = 16; distance > 0; distance /= 2) {
    if (distance < lanes) {
        const $T b = shuffle_$T(a, place ^ distance);
        a = $C;
    }
}
return shuffle_$T(a, place & -lanes);)";

constexpr std::string_view through_shuffles = R"(
a = $F(a, lanes);
if (lanes <= 32) return a;
local $T* of_team = (local $T*)scratch + (get_local_id(0) - lane) / 32;
if (lane % 32 == 0) of_team[lane / 32] = a;
barrier(CLK_LOCAL_MEM_FENCE);
a = of_team[lane & (lanes / 32 - 1)];
barrier(CLK_LOCAL_MEM_FENCE);
return $F(a, lanes / 32);)";

// Sub-groups are runs of neighbouring work-items, of a power of two that only the kernel knows.
constexpr std::string_view within_sub_group = R"(
const int place = get_sub_group_local_id();
for (int distance = lanes / 2; distance > 0; distance /= 2) {
    const $T b = sub_group_shuffle_xor(a, distance);
    a = $C;
}
return sub_group_shuffle(a, place & -lanes);)";

constexpr std::string_view through_sub_groups = R"(
const int width = min((int)get_max_sub_group_size(), lanes), count = lanes / width;
a = $F(a, width);
if (count == 1) return a;
local $T* of_team = (local $T*)scratch + (get_local_id(0) - lane);
if (lane % width == 0) of_team[lane / width] = a;
barrier(CLK_LOCAL_MEM_FENCE);
const int sharers = min(count, width), own = lane & (sharers - 1);
a = of_team[own];
for (int next = own + sharers; next < count; next += sharers) {
    const $T b = of_team[next];
    a = $C;
}
barrier(CLK_LOCAL_MEM_FENCE);
return $F(a, sharers);)";

// Only the compiler knows whether the device has sub-groups.
std::string with_sub_groups(std::string_view usual, std::string_view otherwise) {
    return text("\n#if {}{}\n#else{}\n#endif", has_sub_groups, usual, otherwise);
}

void require_shuffle(Source& source, DType dtype, const Substitutions& names) {
    source.function("uint", "shuffle_word", "uint a, int from", R"(
asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(a) : "r"(from));
return a;)");
    std::string_view body = "\nreturn shuffle_word(a, from);";
    if (graph::register_size(dtype) == 4) body = "\nreturn as_$T(shuffle_word(as_uint(a), from));";
    if (graph::register_size(dtype) == 8) {
        body = R"(
const uint2 words = as_uint2(a);
return as_$T((uint2)(shuffle_word(words.x, from), shuffle_word(words.y, from)));)";
    }
    source.function(substitute("$T", names), substitute("shuffle_$T", names),
                    substitute("$T a, int from", names), substitute(body, names));
}

}  // namespace

int scratch_words(const Kernel& kernel) {
    return kernel.shuffles ? kernel.group_size / warp : kernel.group_size;
}

std::string team_reduction(Source& source, const Kernel& kernel, Op op, DType dtype,
                           const std::string& combined) {
    const std::string type(graph::info(dtype).register_type);
    const std::string subject = text("{}_{}", op->name, graph::name_of(dtype));
    const Substitutions names{{'T', type}, {'C', combined}, {'F', "warp_" + subject}};
    constexpr std::string_view parameters =
        " a, local ulong* scratch, int lane, int lanes, int spacing";
    if (kernel.schedule == Schedule::rows && kernel.quirks.has(cl::Quirk::hides_sub_groups)) {
        source.function(type, "warp_" + subject, type + " a, int lanes",
                        substitute(with_sub_groups(within_sub_group, "\nreturn a;"), names));
        return source.function(
            type, "sub_groups_" + subject, text("{}{}", type, parameters),
            substitute(with_sub_groups(through_sub_groups, through_local_memory), names));
    }
    if (kernel.shuffles) {
        require_shuffle(source, dtype, names);
        source.function(type, "warp_" + subject, type + " a, int lanes",
                        substitute(within_warp, names));
    }
    return source.function(
        type, (kernel.shuffles ? "warps_" : "team_") + subject, text("{}{}", type, parameters),
        substitute(kernel.shuffles ? through_shuffles : through_local_memory, names));
}

}  // namespace frit::codegen

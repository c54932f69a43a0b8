#include "cuda/language/warps.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace frit::cuda {
namespace {

// `RawModule` holds a block to 1024 threads, as CUDA does. The first barrier keeps a write from
// overtaking the reads of the last exchange.
constexpr std::string_view exchanges = R"(
__device__ int __warp_thread() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ unsigned __warp_exchange(unsigned own, int lane, unsigned voters) {
    __shared__ unsigned words[1024];
    const int thread = __warp_thread(), first = thread - thread % 32;
    const int present = blockDim.x * blockDim.y * blockDim.z - first;
    __syncthreads();
    words[thread] = own;
    __syncthreads();
    unsigned result = voters == 0 && lane < present ? words[first + lane] : 0;
    for (int voter = 0; voters != 0 && voter < min(present, 32); ++voter)
        result |= (words[first + voter] << voter) & voters;
    return result;
}
__device__ unsigned long long __warp_exchange_wide(unsigned long long own, int lane) {
    const unsigned long long high = __warp_exchange(own >> 32, lane, 0);
    return high << 32 | __warp_exchange(own, lane, 0);
}
__device__ unsigned __ballot_sync(unsigned mask, int vote) {
    return __warp_exchange(vote != 0, 0, mask);
}
__device__ int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__device__ int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
)";

/// Which lane a shuffle reads, in terms of the thread's `lane`, the `start` of its section of
/// `width` lanes, and the argument `n`.
struct Shuffle {
    std::string_view name;
    std::string_view source;
};

constexpr Shuffle shuffles[] = {
    {"__shfl_sync", "start + (n & (width - 1))"},
    {"__shfl_up_sync", "lane - (n & 31) >= start ? lane - (n & 31) : lane"},
    {"__shfl_down_sync", "lane + (n & 31) < start + width ? lane + (n & 31) : lane"},
    {"__shfl_xor_sync", "(lane ^ (n & 31)) < start + width ? lane ^ (n & 31) : lane"},
};

struct Exchanged {
    std::string_view type;
    std::string_view value;
};

constexpr Exchanged exchanged[] = {
    {"int", "__warp_exchange(own, from, 0)"},
    {"unsigned", "__warp_exchange(own, from, 0)"},
    {"float", "__uint_as_float(__warp_exchange(__float_as_uint(own), from, 0))"},
    {"long long", "__warp_exchange_wide(own, from)"},
    {"unsigned long long", "__warp_exchange_wide(own, from)"},
    {"double", "__longlong_as_double(__warp_exchange_wide(__double_as_longlong(own), from))"},
};

bool has_doubles(const Tokens& source) {
    for (int at = 0; at < source.size(); ++at) {
        const std::string& word = source[at].text;
        const bool is_real =
            source[at].kind == Token::Kind::number && word.find('.') != std::string::npos;
        if (word == "double" || (is_real && !lowercase(word).ends_with('f'))) return true;
    }
    return false;
}

std::string definitions_of(const Shuffle& shuffle, bool with_doubles) {
    std::string all;
    for (const auto& [type, value] : exchanged) {
        if (type == "double" && !with_doubles) continue;  // the device may lack them
        all += text(
            "__device__ {0} {1}(unsigned mask, {0} own, int n, int width) {{"
            " const int lane = __warp_thread() % 32, start = lane & -width;"
            " const int from = ({2}) & 31; return {3}; }}"
            "__device__ {0} {1}(unsigned mask, {0} own, int n) {{ return {1}(mask, own, n, 32); }}",
            type, shuffle.name, shuffle.source, value);
    }
    return all;
}

}  // namespace

bool may_exchange_in_warps(std::string_view code) {
    return std::ranges::any_of(
        std::array{"__shfl", "__ballot", "__any_sync", "__all_sync"},
        [&](const char* word) { return code.find(word) != std::string_view::npos; });
}

Tokens with_warp_functions(const Tokens& source) {
    const auto uses = [&](std::string_view words) { return source.has(0, source.size(), words); };
    std::string code;
    for (const Shuffle& shuffle : shuffles) {
        if (uses(shuffle.name)) code += definitions_of(shuffle, has_doubles(source));
    }
    if (!code.empty() || uses("__ballot_sync __any_sync __all_sync")) code.insert(0, exchanges);
    if (uses("warpSize")) code += "const int warpSize = 32;";
    if (code.empty() && !uses("__syncwarp")) return source;
    std::vector<Token> all = lex(source.label(), code);
    all.pop_back();
    for (Token& token : all) {
        token.line = 1;
        token.before = " ";
    }
    for (int at = 0; at < source.size(); ++at) {
        all.push_back(source[at]);
        if (source[at] != "__syncwarp" || source[at + 1] != "(") continue;
        all.back().text = "__syncthreads";
        all.push_back(source[at + 1]);
        at = source.closing(at + 1) - 1;
    }
    return {source.label(), std::move(all)};
}

}  // namespace frit::cuda

// Whatever the text, the translator either gives OpenCL C or says what it refuses. No test here
// needs a driver. FUZZ_ROUNDS sets how many mutations are tried.

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "ctext/lines.hpp"
#include "cuda/translator.hpp"
#include "cupy/parameters.hpp"
#include "frit/cl/error.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

using cupy::Parameter;
using cupy::Parameters;

// NOLINTBEGIN(bugprone-throwing-static-initialization): it would only fail the tests
const std::vector<std::string> programs = {
    R"(#include <math.h>
#define JOIN(a, b) a##b
#define SAY(format, ...) printf(#format "%lld", ##__VA_ARGS__)
#if defined(N) && (N << 2) / 3 > 1 ? -1 : 0x0u
#define KERNEL(name) extern "C" __global__ void name
#elif !N
#error no
#endif
KERNEL(JOIN(k, 1))(float *x, const int n) { SAY(a, n); assert(n); x[0] = n ? 1 : 2; })",
    R"(typedef float real; typedef const real *row; extern __shared__ real s[];
struct P { float *a; int b[2]; }; enum E { A }; __constant__ float step = 1, t[2] = {1, 2};
__device__ int min(int a, int b) { return a < b ? a : b; }
__device__ float atomicMax(float *p, const float &v) { return *(int *)p; }
extern "C" { __global__ void k(row x, real y[], bool b) {
    row p = x, q; float4 v = {0}; auto r = &s[1];
    y[0] = atomicMax(r, min(1, 2)) + static_cast<int>(real(*p));
} })",
    R"(template <class T, int M = 2> __device__ T f(T a) { return a * T(M); }
template <typename T, unsigned B> __global__ void k(T *y) { __shared__ T s[B];
    *y = f<T, B / 2>(__shfl_xor_sync(~0u, *y, warpSize / 2)) + f<unsigned int>(1); __syncwarp(1); }
template k<float, 8>;)",
    R"(__device__ void wait() { __syncthreads(); }
__global__ void __launch_bounds__(8) k(float *y, int n) {
    wait(); int t = threadIdx.x; if (t >= n) return;
    #pragma unroll 2
    for (int i = 0; i < t; ++i) { const int W = 4; __shared__ float s[W], u;
        if (i) { __syncthreads(); continue; } else break; }
    do { switch (n) { case 1: float q = 1; break; default:; } __syncthreads(); } while (t--);
})",
};
const std::vector<std::string> operations = {
    "int at[] = {i, 1}; const T *p = &x[at]; if (*p) return; y = x.size() + x.shape()[0] * T(2)"};
const std::vector<std::string> parameter_lists = {"raw T x, float32 y, bool_ z", "T a,", ""};
const std::vector<std::string> splinters = {"(",
                                            ")",
                                            "[",
                                            "]",
                                            "{",
                                            "}",
                                            "()",
                                            "{}",
                                            "[]",
                                            ";",
                                            ",",
                                            "*",
                                            "&",
                                            "=",
                                            ":",
                                            "::",
                                            "\n",
                                            "\\\n",
                                            "\n#",
                                            "##",
                                            "\"",
                                            "'",
                                            "/*",
                                            "//",
                                            "<",
                                            ">",
                                            "...",
                                            "\xff",
                                            std::string(1, '\0'),
                                            "void",
                                            "else",
                                            "goto",
                                            "typedef",
                                            "__shared__",
                                            "__syncthreads();",
                                            "return",
                                            "make_",
                                            "1e+"};
// NOLINTEND(bugprone-throwing-static-initialization)

int rounds() {
    const char* given = std::getenv("FUZZ_ROUNDS");
    return given ? static_cast<int>(std::strtol(given, nullptr, 10)) : 1000;
}

class Mutator {
public:
    // Mostly whole tokens change, since few sources with a broken bracket get far.
    std::string from(const std::vector<std::string>& seeds) {
        std::vector<Token> all = lex("seed", seeds[below(seeds.size())]);
        for (std::size_t changes = 1 + below(4); changes > 0; --changes) {
            Token& token = all[below(all.size())];
            Token& other = all[below(all.size())];
            switch (below(6)) {
                case 0: token.text.clear(); break;
                case 1: token.text = other.text; break;
                case 2: token.text += " " + other.text + " "; break;
                case 3: token.text += splinters[below(splinters.size())]; break;
                case 4: token.text = splinters[below(splinters.size())]; break;
                default: std::swap(token.text, other.text);
            }
        }
        std::string whole;
        for (const Token& token : all) whole += token.before + token.text;
        return below(32) == 0 ? whole.substr(0, below(whole.size() + 1)) : whole;
    }

private:
    std::size_t below(std::size_t end) { return random_() % end; }

    std::mt19937 random_{7};  // NOLINT(bugprone-random-generator-seed): failures must repeat
};

// Empty if it is translated.
std::string refusal_of(const std::string& source, const std::string& operation = "") {
    try {
        Translator translator("code", source, {"-DN=4"}, {{"T", "float"}});
        translator.declare("x", {.target = Space::global, .levels = 1, .rank = 2, .shape = "all"});
        translator.statements("operation", operation, "goto end");
        translator.finish();
        return "";
    } catch (const cl::Error& error) {
        return error.what();
    }
}

std::string times(int count, const std::string& pattern) {
    std::string all;
    for (int i = 0; i < count; ++i) {
        const int next = i + 1;
        all += render(pattern, fmt::make_format_args(i, next));
    }
    return all;
}

std::string in_kernel(const std::string& body) {
    return "__global__ void k(int *x) {" + body + "}";
}

TEST(CudaFuzz, TheSeedsAreTranslated) {
    for (const std::string& program : programs) EXPECT_EQ(refusal_of(program, operations[0]), "");
}

TEST(CudaFuzz, MutatedSourcesAreTranslatedOrRefusedWithALine) {
    Mutator mutator;
    for (int round = rounds(); round > 0; --round) {
        const std::string source = round % 4 == 0 ? "" : mutator.from(programs);
        const std::string operation = round % 4 == 0 ? mutator.from(operations) : "";
        SCOPED_TRACE(source + operation);
        const std::string refusal = refusal_of(source, operation);
        ASSERT_TRUE(refusal.empty() || refusal.find(", line ") != std::string::npos) << refusal;
    }
}

TEST(CudaFuzz, MutatedParametersHaveOnlyNamesOfC) {
    Mutator mutator;
    for (int round = rounds(); round > 0; --round) {
        const std::string list = mutator.from(parameter_lists);
        try {
            const Parameters parameters("k", list, "T out");
            for (const Parameter& each : parameters.all()) {
                ASSERT_TRUE(is_identifier(each.name) && is_identifier(each.type)) << list;
            }
        } catch (const ValueError& error) {
            ASSERT_TRUE(std::string_view(error.what()).starts_with("k: ")) << list;
        }
    }
    for (const char* name : {"", "a b", "k(){}", "k\n", "1k", "k//", "\xc3\xa9"}) {
        EXPECT_THROW(Parameters(name, "", ""), ValueError) << name;
    }
}

TEST(CudaFuzz, WhatIsTooDeepOrTooLargeIsRefused) {
    const std::pair<std::string, std::string> cases[] = {
        {std::string(ctext::most_source_bytes + 1, ' '), "more than 16.0 MiB"},
        {std::string(1 << 20, '('), "256 brackets"},
        {times(300, "f(") + times(300, ")"), "256 brackets"},
        {times(300, "#define A{0} A{1}\n") + "A0", "256 macros"},
        {"#define F(a) a\n" + times(300, "F(") + times(300, ")"), "256 brackets"},
        {times(40, "#define A{0} A{1} A{1}\n") + "#define A40 " + std::string(999, 'a') + "\nA0",
         "expands to so much"},
        {"#if " + times(300, "! ") + "1\n#endif", "256 operators"},
        {in_kernel(times(2000, "if (x) ") + ";"), "1024 statements"},
        {times(3000, "typedef "), "a statement of this form"},
    };
    for (const auto& [source, message] : cases) {
        EXPECT_NE(refusal_of(source).find(message), std::string::npos) << message;
    }
    EXPECT_EQ(refusal_of(in_kernel("*x = " + times(250, "(") + "1" + times(250, ")") + ";")), "");
}

TEST(CudaFuzz, LongSourcesAreTranslated) {
    const int count = rounds() / 4;
    EXPECT_EQ(refusal_of(times(count,
                               "const int c{0} = 1; __device__ int f{0}(int *p) "
                               "{{ return f{1}(p); }}\n") +
                         in_kernel(times(count,
                                         "int *p{0}; p{0} = (int *)x + f0(x); "
                                         "if (threadIdx.x) return; __syncthreads();\n"))),
              "");
}

}  // namespace
}  // namespace frit::cuda

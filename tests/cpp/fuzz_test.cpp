// Seeded mutations of good input for the parsers. FUZZ_ROUNDS makes the search longer.

#include <fstream>
#include <random>

#include "cl/building/const_casts.hpp"
#include "cl/building/options.hpp"
#include "cl/building/program_cache.hpp"
#include "cl/building/typedefs.hpp"
#include "cl/driver/disk_cache.hpp"
#include "ctext/lines.hpp"
#include "ctext/scanner.hpp"
#include "support.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

/// `use` may throw Frit's errors. It gets exactly the bytes, so that a sanitiser sees an overrun.
void fuzz(const std::vector<std::string>& seeds, const std::function<void(std::string_view)>& use) {
    constexpr std::string_view marks = "#\"'\\/*<>:(){};-\n\r\t 09\xef\xc2\xff";
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    const auto below = [&](std::size_t count) { return random() % count; };
    int accepted = 0;
    for (int left = std::stoi(setting("FUZZ_ROUNDS").value_or("3000")); left > 0; --left) {
        std::string input = seeds[below(seeds.size())];
        for (auto edits = below(6); edits > 0; --edits) {
            const std::size_t at = below(input.size() + 1);
            const std::string& other = seeds[below(seeds.size())];
            const std::array<std::string, 5> parts{"", std::string(1, marks[below(marks.size())]),
                                                   std::string(1, static_cast<char>(random())),
                                                   other.substr(below(other.size()), below(20)),
                                                   "18446744073709551615"};
            input.replace(at, below(8) == 0 ? input.size() : below(3), parts[below(parts.size())]);
        }
        const std::vector<char> exact(input.begin(), input.end());
        SCOPED_TRACE(input);
        try {
            use({exact.data(), exact.size()});
            ++accepted;
        } catch (const frit::Error& error) {
            EXPECT_STRNE(error.what(), "");
        }
    }
    EXPECT_GT(accepted, 0);
}

TEST(Fuzz, SourceAndItsIncludes) {
    const tests::TemporaryFolder folder;
    std::ofstream(folder.path() / "a.h") << "#include \"a.h\"\n#include <b.h>\n";
    std::ofstream(folder.path() / "b.h") << "#include \"./a.h\"\n";
    fuzz({"\xef\xbb\xbf#include \"a.h\" // one\r\n# include <b.h>\n",
          "__kernel void f(void) { /* kernel */ char c = '\\''; }\nkernel void g(int x) {}",
          "#define A \\\n \"//\"\n#line 7 \"x\"\n#include A"},
         [&](std::string_view source) {
             const std::string clean = ctext::clean_source(source);
             EXPECT_EQ(clean.find('\r'), std::string::npos);
             EXPECT_LE(ctext::without_comments(source).size(), source.size() + 1);
             const auto changed = with_unused_parameters(source);
             if (changed) {
                 EXPECT_TRUE(tests::contains(*changed, "(int frit_unused)"));
             }
             EXPECT_LE(find_headers(clean, {folder.path().string()}).files.size(), 2U);
         });
}

TEST(Fuzz, TokensAndTheirGapsAreTheWholeSource) {
    fuzz({"#define A(x) \\\n x##1e+5f /* b\n */ // c\\\nd\nchar e = '\\''; p->q <<= \"//\";"},
         [](std::string_view source) {
             ctext::Scanner scanner(source);
             std::string whole;
             ctext::Token token;
             do {
                 token = scanner.next();
                 whole.append(token.before).append(token.text);
             } while (token.kind != ctext::TokenKind::end);
             EXPECT_EQ(whole, source);
         });
}

TEST(Fuzz, BuildLogs) {
    const std::string source = "one\n#line 7 \"own\"\n\ttwo\n#line\n";
    fuzz({"<kernel>:3:1: error: no\n\ttwo\n^", "error: own:7:2: no\n/a b/x.h:1:9: note", source},
         [&](std::string_view log) {
             const std::string shown = with_source_lines(log, {{"/a b/x.h", "three"}}, source);
             EXPECT_GE(ctext::lines_of(shown).size(), ctext::lines_of(log).size());
             with_source_lines("<kernel>:2:1: error\none\nown:7:3: no", {}, log);
         });
}

TEST(Fuzz, BuildOptions) {
    fuzz({"-I \"/no such\" -DA='b c' -Werror", "-I/usr -I. -D X=\\\" -include x"},
         [](std::string_view given) {
             const Options options(given);
             for (const std::string& folder : options.include_folders()) EXPECT_NE(folder, "");
         });
}

TEST(Fuzz, Sizes) {
    fuzz({"512M", "1.5 GiB", "4096"},
         [](std::string_view value) { EXPECT_GE(parse_bytes("SIZE", value), 1U); });
}

TEST(Fuzz, TypedefsAndCasts) {
    fuzz({"#define A float\ntypedef unsigned int t; typedef A u; typedef struct { int a; } s;",
          "kernel void k(global const t *x) { ((global t *)&x[1])[0].y++; global t *p = (x); }"},
         [](std::string_view code) {
             Typedefs(code, "-DA").has("t");
             ConstCasts(code).may_affect("k", "x");
         });
}

TEST(Fuzz, CachedPrograms) {
    fuzz({"3:bin3:log1:k0:1:11:x7:float4*4:45071:01:10:1:0"}, [](std::string_view entry) {
        const CachedProgram program(entry, 1);
        EXPECT_EQ(program.binaries.size(), 1U);
        for (const Signature& signature : program.signatures) {
            for (const Parameter& parameter : signature.parameters) parameter.describe();
        }
    });
}

TEST(Fuzz, CacheFiles) {
    const tests::TemporaryFolder folder;
    const DiskCache cache(folder.path());
    cache.store({"key"}, "binary");
    const std::filesystem::path path = std::filesystem::directory_iterator(folder.path())->path();
    const std::string whole(std::istreambuf_iterator<char>(std::ifstream(path).rdbuf()), {});
    fuzz({whole}, [&](std::string_view content) {
        std::ofstream(path) << content;
        EXPECT_EQ(cache.load("key"), content == whole ? std::optional("binary") : std::nullopt);
    });
}

TEST(SourceLimits, TooMuchOrTooDeepIsRefused) {
    const tests::TemporaryFolder folder;
    for (int i = 0; i <= most_include_depth; ++i) {
        std::ofstream(folder.path() / text("{}.h", i)) << text("#include \"{}.h\"", i + 1);
    }
    const auto message = [&](std::string_view source) {
        return tests::message_of<Error>([&] { find_headers(source, {folder.path().string()}); });
    };
    EXPECT_EQ(message("#include <1.h>"), "nothing was thrown");
    EXPECT_TRUE(tests::contains(message("#include <0.h>"), "more than 200 deep"));
    std::filesystem::resize_file(folder.path() / "0.h", 2 * ctext::most_source_bytes);
    EXPECT_TRUE(tests::contains(message("#include <0.h>"), "more than 16.0 MiB"));
    EXPECT_TRUE(
        tests::contains(message(std::string(ctext::most_source_bytes + 1, ' ')), "16.0 MiB"));
}

}  // namespace
}  // namespace frit::cl

#include "frit/cl.hpp"

#include "cl/building/options.hpp"
#include "cl/building/source_text.hpp"
#include "frit/stats.hpp"
#include "support.hpp"

namespace frit::cl {
namespace {

using tests::contains;
using tests::message_of;

struct Line {
    float slope;
    int offset;
};

class OwnKernels : public testing::Test {
protected:
    std::vector<float> read(const Buffer& buffer) const {
        std::vector<float> values(buffer.size() / sizeof(float));
        copy(queue, values, buffer).wait();
        return values;
    }

    Queue queue = tests::new_queue();
    Program program = Program(queue.context(), R"(
        typedef struct { float slope; int offset; } Line;
        kernel void draw(global float *out, Line line, uchar times) {
            out[get_global_id(0)] = times * (line.slope * get_global_id(0) + line.offset);
        })")
                          .build();
    Kernel draw{program, "draw"};
    Buffer out{queue.context(), CL_MEM_READ_WRITE, 3 * sizeof(float)};
};

TEST_F(OwnKernels, TakeBuffersStructsAndNumbersOfAnyType) {
    draw(queue, {{3}}, out, Line{0.5, 1}, 2.0);
    EXPECT_EQ(read(out), (std::vector<float>{2, 3, 4}));
}

TEST_F(OwnKernels, RefuseWhatDoesNotSuit) {
    EXPECT_TRUE(
        contains(message_of<ArgumentOverflow>([&] { draw(queue, {{3}}, out, Line{}, 256); }),
                 "draw(): argument 3 (`uchar times`) got the number 256"));
    EXPECT_THROW(draw(queue, {{3}}, 0, Line{}, 1), ArgumentError);
    const std::vector<float> constant(3);
    EXPECT_TRUE(contains(message_of<Error>([&] { copy(queue, constant, out); }), "read-only"));
}

TEST_F(OwnKernels, ReleaseCountsForEveryCopy) {
    const Memory alias = out;
    const std::uint64_t before = stats().bytes_in_use;
    out.release();
    EXPECT_EQ(stats().bytes_in_use, before - 12);
    EXPECT_TRUE(contains(message_of<Error>([&] { alias.size(); }), "released"));
}

TEST_F(OwnKernels, ACopyHoldsTheOwnerOfItsHostMemory) {
    auto values = std::make_shared<std::vector<float>>(3, 7.0F);
    const std::weak_ptr<void> alive = values;
    const UserEvent user_event(queue.context());
    copy(queue, {out, {4}}, HostMemory(values->data(), 8, values), {}, {user_event});
    values.reset();
    EXPECT_FALSE(alive.expired());
    user_event.set_status(CL_COMPLETE);
    EXPECT_EQ(read(out)[2], 7);
    EXPECT_TRUE(alive.expired());
}

TEST(SourceText, OnlyKernelsWithoutParametersGetOne) {
    EXPECT_EQ(with_unused_parameters("kernel void a(void) {} int f() {} __kernel void b() {}"),
              "kernel void a(int frit_unused) {} int f() {} __kernel void b(int frit_unused) {}\n");
    EXPECT_EQ(with_unused_parameters("kernel void a(); kernel void b(int x) {}"), std::nullopt);
    EXPECT_EQ(with_unused_parameters("void no_kernel() {} // kernel void a() {}"), std::nullopt);
}

TEST(SourceText, ALogGetsTheLinesThatItLacks) {
    EXPECT_EQ(with_source_lines("error: /a b/x.cl:2:3: no", {}, "one\n\ttwo\n"),
              "error: /a b/x.cl:2:3: no\n    2 | \ttwo\n      | \t ^\n");
    const std::string shown = "<kernel>:1:1: error: no\none\n^\n";
    EXPECT_EQ(with_source_lines(shown, {}, "one\n"), shown);
    EXPECT_EQ(
        with_source_lines("<kernel>:3:1: error: no\ntwo\n^", {}, "one\n#line 7 \"own\"\ntwo\n"),
        "own:7:1: error: no\ntwo\n^\n");
    EXPECT_EQ(with_source_lines("builtin.h:1:1: note", {}, "one\n"), "builtin.h:1:1: note\n");
}

TEST(Options, PassAllButIncludeFoldersAsTheyAre) {
    Options options(R"(-DTEXT="a -I b" -I /nowhere -w)");
    EXPECT_EQ(options.include_folders(), std::vector<std::string>{"/nowhere"});
    EXPECT_EQ(options.for_driver(), R"(-DTEXT="a -I b" -w -I/nowhere)");
}

}  // namespace
}  // namespace frit::cl

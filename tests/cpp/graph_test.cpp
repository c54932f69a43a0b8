#include "graph/graph.hpp"

#include "engine/flush_schedule.hpp"
#include "support.hpp"

namespace frit::graph {
namespace {

Handle negate(Graph& graph, const Handle& value) {
    Operand operand{value.get(), Layout::dense({4})};
    return graph.add({Kind::map, "negative", DType::float32, {4}}, {&operand, 1});
}

TEST(Graph, FreesAChainTooLongForRecursion) {
    Graph graph;
    Handle value = graph.add_stored(DType::float32, {4}, {});
    for (int i = 0; i < 1'000'000; ++i) value = negate(graph, value);
    EXPECT_EQ(graph.pending_count(), 1'000'000);
    value = {};
    EXPECT_EQ(graph.pending_count(), 0);
}

TEST(Graph, CountsMemoryThatOnlyRecipesHold) {
    const cl::Queue queue = tests::new_queue();
    runtime::Pool pool(queue, cl::Budget::of(queue.device()));
    Graph graph;
    Handle source = graph.add_stored(DType::float32, {4}, pool.allocate(16));
    const Handle user = negate(graph, source);
    EXPECT_EQ(graph.retained_bytes(), 0);
    source = {};
    EXPECT_EQ(graph.retained_bytes(), 16);
    graph.store(*user, pool.allocate(16));
    EXPECT_EQ(graph.retained_bytes(), 0);
    EXPECT_GT(pool.idle_bytes(), 0U);
}

TEST(FlushSchedule, FlushesEveryLoopAtOnePlaceAndInTime) {
    for (const int period : {1, 7, 33, 100, 499}) {
        engine::FlushSchedule schedule;
        std::vector<int> flushes;
        std::int64_t pending = 0;
        for (int step = 0; step < 20000; ++step, ++pending) {
            ASSERT_LE(pending, 2 * engine::FlushSchedule::usual_limit);
            if (!schedule.must_flush(pending, step % period)) continue;
            flushes.push_back(step % period);
            schedule.after_flush(pending = 0);
        }
        EXPECT_EQ(std::count(flushes.begin(), flushes.end(), flushes.at(0)), std::ssize(flushes))
            << period;
    }
}

}  // namespace
}  // namespace frit::graph

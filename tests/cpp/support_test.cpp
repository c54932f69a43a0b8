#include <gtest/gtest.h>

#include "support/dtype_table.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace frit {
namespace {

// The value is what `xxh128sum` prints for an empty file.
TEST(Digest, IsXxh3With128Bits) { EXPECT_EQ(digest(""), "99aa06d3014798d86001c324468d497f"); }

TEST(IsAmong, MatchesOnlyWholeWords) {
    for (const char* word : {"log10", "log", "exp"}) EXPECT_TRUE(is_among(word, "log10 log exp"));
    for (const char* word : {"", "lo", "10", "log exp"}) {
        EXPECT_FALSE(is_among(word, "log10 log exp")) << word;
    }
}

TEST(DTypeTable, FindsADTypeByItsName) {
    EXPECT_EQ(find_dtype("bool"), DType::bool_);
    EXPECT_EQ(find_dtype("uint16"), DType::uint16);
    EXPECT_EQ(find_dtype("float"), std::nullopt);
}

}  // namespace
}  // namespace frit

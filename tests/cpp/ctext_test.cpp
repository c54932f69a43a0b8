#include <gtest/gtest.h>

#include "ctext/lines.hpp"
#include "ctext/scanner.hpp"
#include "support/text.hpp"

namespace frit::ctext {
namespace {

std::string spaced_tokens(std::string_view source) {
    std::vector<std::string> all;
    for (const Token& token : tokenize(source)) all.emplace_back(token.text);
    return join(all, " ");
}

TEST(CText, CleaningKeepsUtf8AndMendsTheRest) {
    EXPECT_EQ(clean_source("\xef\xbb\xbf\xc3\xb6 \xf6\r\n\r\xc3"), "ö ö\n\nÃ");
}

TEST(CText, TokensAreAsLongAsPossible) {
    EXPECT_EQ(spaced_tokens("p->x<<=.5e-3f+0x1p+2-a1"), "p -> x <<= .5e-3f + 0x1p+2 - a1");
    EXPECT_EQ(spaced_tokens(R"(a/*b*/"c\"//"'"'//d)"), R"(a "c\"//" '"')");
}

TEST(CText, AnOpenQuoteEndsWithItsLine) {
    const std::vector<Token> tokens = tokenize("don't\n/*\n*/ stop");
    ASSERT_EQ(tokens.size(), 3U);
    EXPECT_EQ(tokens[2].text, "stop");
    EXPECT_EQ(tokens[2].line, 3);
}

TEST(CText, ADirectiveStartsALineAndMayContinue) {
    std::vector<std::string> found;
    for (const auto& [name, operands] :
         directives_of(" # if A \\\n&& B // c\nx # no\n/*\n#no */\n#\n#endif\n#include <a b.h>")) {
        found.push_back(text("{}:{}", name, operands));
    }
    EXPECT_EQ(join(found, "|"), "if:A \\\n&& B|endif:|include:<a b.h>");
}

TEST(CText, ACommentBecomesABlank) {
    EXPECT_EQ(without_comments("a/*\n*/b/\\\n/ c\n\"/*\" d\\\ne"), "a b \n\"/*\" de\n");
}

}  // namespace
}  // namespace frit::ctext

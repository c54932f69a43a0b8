#include "cuda/language/condition.hpp"

#include <charconv>

#include "cuda/language/vocabulary.hpp"
#include "frit/cl/error.hpp"
#include "support/text.hpp"

namespace frit::cuda {
namespace {

// The binary operators, from the lowest precedence to the highest.
constexpr std::string_view operators[] = {"?",     "||",        "&&",    "|",   "^",    "&",
                                          "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};

int rank_of(const Token& token) {
    for (int rank = 0; rank < std::ssize(operators); ++rank) {
        if (token.is_among(operators[rank])) return rank;
    }
    return -1;
}

struct Whole {
    static Whole truth(bool is_true) { return {is_true ? 1U : 0U}; }
    std::int64_t with_sign() const { return static_cast<std::int64_t>(bits); }

    std::uint64_t bits = 0;
    bool is_unsigned = false;
    /// A division by zero sets this. It is an error only if the value is used.
    bool is_undefined = false;
};

Whole divide(Whole a, Whole b, bool wants_rest) {
    if (b.bits == 0) return {.is_undefined = true};
    if (a.is_unsigned || b.is_unsigned) {
        return {wants_rest ? a.bits % b.bits : a.bits / b.bits, true};
    }
    if (b.with_sign() == -1) return {wants_rest ? 0 : 0 - a.bits};
    return {static_cast<std::uint64_t>(wants_rest ? a.with_sign() % b.with_sign()
                                                  : a.with_sign() / b.with_sign())};
}

Whole apply(const Token& op, Whole a, Whole b) {
    if (a.is_undefined) return a;
    if (op.is_among("&& ||") && (a.bits != 0) == (op == "||")) return Whole::truth(op == "||");
    if (b.is_undefined) return b;
    if (op.is_among("&& ||")) return Whole::truth(b.bits != 0);
    if (op.is_among("/ %")) return divide(a, b, op == "%");
    if (op.is_among("<< >>") && b.bits > 63) return {.is_undefined = true};
    if (op == "<<") return {a.bits << b.bits, a.is_unsigned};
    if (op == ">>" && a.is_unsigned) return {a.bits >> b.bits, true};
    if (op == ">>") return {static_cast<std::uint64_t>(a.with_sign() >> b.bits)};
    const bool is_unsigned = a.is_unsigned || b.is_unsigned;
    if (op == "|") return {a.bits | b.bits, is_unsigned};
    if (op == "^") return {a.bits ^ b.bits, is_unsigned};
    if (op == "&") return {a.bits & b.bits, is_unsigned};
    if (op == "+") return {a.bits + b.bits, is_unsigned};
    if (op == "-") return {a.bits - b.bits, is_unsigned};
    if (op == "*") return {a.bits * b.bits, is_unsigned};
    if (a.bits == b.bits) return Whole::truth(op.is_among("== <= >="));
    const bool is_less = is_unsigned ? a.bits < b.bits : a.with_sign() < b.with_sign();
    return Whole::truth(op.is_among(is_less ? "!= < <=" : "!= > >="));
}

class Evaluator {
public:
    Evaluator(const std::string& label, int line, std::span<const Token> tokens)
        : label_(label), line_(line), rest_(tokens) {}

    Whole run() {
        const Whole result = expression(0, 0);
        if (!rest_.empty() || result.is_undefined) give_up();
        return result;
    }

private:
    [[noreturn]] void give_up() const { fail(label_, line_, "cannot compute this condition"); }
    const Token& take() {
        if (rest_.empty()) give_up();
        const Token& first = rest_[0];
        rest_ = rest_.subspan(1);
        return first;
    }

    Whole number(const std::string& spelling) const;
    Whole operand(int depth);
    Whole expression(int least_rank, int depth);

    const std::string& label_;
    int line_;
    std::span<const Token> rest_;
};

Whole Evaluator::number(const std::string& spelling) const {
    const std::string digits = lowercase(spelling);
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
    Whole result;
    const auto [end, error] =
        std::from_chars(digits.data() + (base == 10 ? 0 : 2), digits.data() + digits.size(),
                        result.bits, base == 10 && digits[0] == '0' ? 8 : base);
    const std::string_view suffix(end);
    if (error != std::errc() || suffix.find_first_not_of("ul") != std::string::npos) give_up();
    result.is_unsigned = suffix.find('u') != std::string::npos || result.with_sign() < 0;
    return result;
}

Whole Evaluator::operand(int depth) {
    if (depth > deepest_nesting) refuse(label_, line_, "a nesting of more than 256 operators");
    const Token& token = take();
    if (token.kind == Token::Kind::number) return number(token.text);
    if (token.is_word()) {
        if (is_built_in_constant(token.text)) {
            refuse(label_, line_, text("`{}` in `#if`", token.text));
        }
        return Whole::truth(token == "true");
    }
    if (token.text.size() == 3 && token.text[0] == '\'') {
        return {static_cast<unsigned char>(token.text[1])};
    }
    if (!token.is_among("( + - ~ !")) give_up();
    Whole value = token == "(" ? expression(0, depth + 1) : operand(depth + 1);
    if (token == "(" && take() != ")") give_up();
    if (token == "-") value.bits = 0 - value.bits;
    if (token == "~") value.bits = ~value.bits;
    return token == "!" && !value.is_undefined ? Whole::truth(value.bits == 0) : value;
}

Whole Evaluator::expression(int least_rank, int depth) {
    Whole left = operand(depth);
    while (!rest_.empty() && rank_of(rest_[0]) >= least_rank) {
        const Token& op = take();
        if (op != "?") {
            left = apply(op, left, expression(rank_of(op) + 1, depth + 1));
            continue;
        }
        const Whole yes = expression(0, depth + 1);
        if (take() != ":") give_up();
        const Whole no = expression(0, depth + 1);
        if (!left.is_undefined) left = left.bits != 0 ? yes : no;
        left.is_unsigned = yes.is_unsigned || no.is_unsigned;
    }
    return left;
}

}  // namespace

bool holds(const std::string& label, int line, std::span<const Token> condition) {
    return Evaluator(label, line, condition).run().bits != 0;
}

std::optional<std::int64_t> integer_value(std::string_view expression) {
    const std::string label;
    try {
        const std::vector<Token> tokens = lex(label, expression);
        const Whole value = Evaluator(label, 0, std::span(tokens).first(tokens.size() - 1)).run();
        // It has wrapped round in 64 bits, where C++ may have wrapped in 32.
        if (value.is_unsigned && value.with_sign() < 0) return std::nullopt;
        return value.with_sign();
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

}  // namespace frit::cuda

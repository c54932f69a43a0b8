#include "array/derivatives.hpp"

#include <algorithm>
#include <numbers>

#include "array/algebra.hpp"
#include "array/function.hpp"

namespace frit::array {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::pi;

/// The gradient of one operand. In its formula `g` is the gradient of the result `y`, and `a` and
/// `b` are the first two operands.
struct Partial {
    using Term = const NDArray&;

    constexpr Partial() = default;
    constexpr Partial(std::string_view formula, NDArray (*function)(Term, Term, Term, Term))
        : compute(function), uses{names(formula, 'a'), names(formula, 'b'), names(formula, 'y')} {}

    static constexpr bool names(std::string_view formula, char term) {
        const auto in_word = [&](std::size_t at) {
            return at < formula.size() && formula[at] >= 'a' && formula[at] <= 'z';
        };
        for (std::size_t at = 0; at < formula.size(); ++at) {
            if (formula[at] == term && !in_word(at - 1) && !in_word(at + 1)) return true;
        }
        return false;
    }

    NDArray (*compute)(Term g, Term a, Term b, Term y) = nullptr;
    std::array<bool, 3> uses{};  ///< the tape holds only these of `a`, `b` and `y`
};

struct Derivative {
    Op op;
    std::array<Partial, 3> partials;
};

NDArray squared(const NDArray& x) { return x * x; }

// As in PyTorch, equal operands share the gradient.
NDArray unless_less(const NDArray& a, const NDArray& b, const NDArray& g) {
    return where(a < b, 0, where(equal(a, b), g * 0.5, g));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define D(formula)                                                          \
    Partial(#formula, [](Partial::Term g, [[maybe_unused]] Partial::Term a, \
                         [[maybe_unused]] Partial::Term b,                  \
                         [[maybe_unused]] Partial::Term y) { return NDArray(formula); })

// clang-format off
constexpr Derivative derivatives[] = {
    {"copy",       {D(g)}},
    {"positive",   {D(g)}},
    {"conjugate",  {D(g)}},
    {"where",      {Partial(), D(where(a, g, 0)), D(where(a, 0, g))}},
    {"add",        {D(g), D(g)}},
    {"subtract",   {D(g), D(-g)}},
    {"multiply",   {D(g * b), D(g * a)}},
    {"divide",     {D(g / b), D(-(g / b) * y)}},
    {"remainder",  {D(g), D(-g * floor_divide(a, b))}},
    {"fmod",       {D(g), D(-g * of("rint", (a - y) / b))}},
    {"power",      {D(where(equal(b, 0), 0, g * b * apply("power", {a, b - 1}))),
                    D(where(equal(a, 0) & (b >= 0), 0, g * y * of("log", a)))}},
    {"square",     {D(g * (2 * a))}},
    {"reciprocal", {D(-g * squared(y))}},
    {"negative",   {D(-g)}},
    {"absolute",   {D(g * of("sign", a))}},
    {"fabs",       {D(g * of("sign", a))}},
    {"copysign",   {D(g * of("sign", a) * of("sign", y)), D(zeros_like(g))}},
    {"nextafter",  {D(g), D(zeros_like(g))}},
    {"heaviside",  {D(zeros_like(g)), D(where(equal(a, 0), g, 0))}},
    {"maximum",    {D(unless_less(a, b, g)), D(unless_less(b, a, g))}},
    {"minimum",    {D(unless_less(b, a, g)), D(unless_less(a, b, g))}},
    {"fmax",       {D(where((a >= b) | is_nan(b), g, 0)), D(where((a >= b) | is_nan(b), 0, g))}},
    {"fmin",       {D(where((a <= b) | is_nan(b), g, 0)), D(where((a <= b) | is_nan(b), 0, g))}},
    {"floor_divide", {D(zeros_like(g)), D(zeros_like(g))}},
    {"sign",       {D(zeros_like(g))}},
    {"floor",      {D(zeros_like(g))}},
    {"ceil",       {D(zeros_like(g))}},
    {"trunc",      {D(zeros_like(g))}},
    {"rint",       {D(zeros_like(g))}},

    {"sqrt",       {D(g / (2 * y))}},
    {"cbrt",       {D(g / (3 * squared(y)))}},
    {"hypot",      {D(g * (a / y)), D(g * (b / y))}},
    {"exp",        {D(g * y)}},
    {"exp2",       {D(g * y * ln2)}},
    {"expm1",      {D(g * of("exp", a))}},
    {"log",        {D(g / a)}},
    {"log2",       {D(g / (a * ln2))}},
    {"log10",      {D(g / (a * ln10))}},
    {"log1p",      {D(g / (1 + a))}},
    {"logaddexp",  {D(g / (1 + of("exp", b - a))), D(g / (1 + of("exp", a - b)))}},
    {"logaddexp2", {D(g / (1 + of("exp2", b - a))), D(g / (1 + of("exp2", a - b)))}},
    {"erf",        {D(g * of("exp", -squared(a)) * (2 * inv_sqrtpi))}},
    {"erfc",       {D(g * of("exp", -squared(a)) * (-2 * inv_sqrtpi))}},
    {"sin",        {D(g * of("cos", a))}},
    {"cos",        {D(-g * of("sin", a))}},
    {"tan",        {D(g * (1 + squared(y)))}},
    {"arcsin",     {D(g / of("sqrt", (1 - a) * (1 + a)))}},
    {"arccos",     {D(-g / of("sqrt", (1 - a) * (1 + a)))}},
    {"arctan",     {D(g / (1 + squared(a)))}},
    {"arctan2",    {D(g * b / (squared(a) + squared(b))), D(-g * a / (squared(a) + squared(b)))}},
    {"sinh",       {D(g * of("cosh", a))}},
    {"cosh",       {D(g * of("sinh", a))}},
    {"tanh",       {D(g * (1 - squared(y)))}},
    {"arcsinh",    {D(g / apply("hypot", {a, 1}))}},
    {"arccosh",    {D(g / (of("sqrt", a - 1) * of("sqrt", a + 1)))}},
    {"arctanh",    {D(g / ((1 - a) * (1 + a)))}},
    {"deg2rad",    {D(g * (pi / 180))}},
    {"rad2deg",    {D(g * (180 / pi))}},
};
// clang-format on

#undef D

/// Those of the terms `a`, `b` and `y` that the wanted gradients use.
using Terms = std::array<std::optional<NDArray>, 3>;

Terms terms_for(const Derivative& derivative, const Function& function,
                std::span<const Input> inputs, const NDArray& result) {
    Terms terms;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (std::size_t term = 0; function.wants(i) && term < terms.size(); ++term) {
            if (terms[term] || !derivative.partials[i].uses[term]) continue;
            const NDArray* array = term == 2 ? &result : inputs[term].array();
            terms[term] = array ? saved(*array)
                                : full(result.engine(), {}, inputs[term].number(), result.dtype());
        }
    }
    return terms;
}

}  // namespace

Gradient gradient_of_map(Op op, std::span<const Input> inputs, const NDArray& result,
                         const Function& function) {
    if (!graph::is_inexact(result.dtype())) return {};
    const Derivative* derivative = std::ranges::find(derivatives, op, &Derivative::op);
    if (derivative == std::end(derivatives))
        return {.name = op == "complex" ? "complex arithmetic" : ""};

    Terms terms = terms_for(*derivative, function, inputs, result);
    // Numbers take no memory, and so do not stand in the way of a second `backward`.
    const bool holds =
        terms[2] || (terms[0] && inputs[0].array()) || (terms[1] && inputs[1].array());
    auto rule = [derivative, terms = std::move(terms)](GradientFlow& flow) {
        const NDArray& g = flow.gradient();
        const auto term = [&](int which) -> const NDArray& {
            return terms[which] ? *terms[which] : g;
        };
        for (int i = 0; i < derivative->op->arity; ++i) {
            if (flow.wants(i))
                flow.give(i, derivative->partials[i].compute(g, term(0), term(1), term(2)));
        }
    };
    return {std::move(rule), holds ? Saves::arrays : Saves::nothing};
}

}  // namespace frit::array

#include "autograd/step.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "array/storage.hpp"
#include "support/lock.hpp"

namespace frit::autograd {
namespace {

using Kind = Step::Kind;

thread_local std::shared_ptr<const Hook> scoped_hook;

std::atomic<std::uint64_t> steps_made = 0;

bool any_step(const std::vector<Link>& links) {
    return std::ranges::any_of(links, [](const Link& link) { return link.step != nullptr; });
}

std::vector<Link> links_to(std::span<const Input> inputs) {
    std::vector<Link> links;
    if (!array::tape_for(inputs)) return links;
    links.reserve(inputs.size());
    for (const Input& input : inputs) links.push_back(link_to(input));
    return links;
}

std::shared_ptr<Step> ruled_step(const NDArray& result, std::string_view name,
                                 std::vector<Link> inputs, Rule rule) {
    auto step = std::make_shared<Step>(Kind::ruled, name, result);
    step->inputs = std::move(inputs);
    step->rule = std::move(rule);
    return step;
}

}  // namespace

HookScope::HookScope(Hook hook)
    : outer_(std::exchange(scoped_hook, std::make_shared<const Hook>(std::move(hook)))) {}

HookScope::~HookScope() { scoped_hook = std::move(outer_); }

Step::Step(Kind what, std::string_view operation, const NDArray& result)
    : Origin(autograd::tape()),
      kind(what),
      name(operation),
      sequence(++steps_made),
      engine(result.engine()),
      dtype(result.dtype()),
      layout(result.layout()),
      after_backward(what == Kind::leaf ? nullptr : scoped_hook) {
    if (layout.size() == 0) return;
    first = layout.lowest();
    size = layout.highest() - first + 1;
}

// A long chain would overflow the stack if each step freed the next.
Step::~Step() {
    for (std::vector<Link> open = std::move(inputs); !open.empty();) {
        const std::shared_ptr<Step> step = std::move(open.back().step);
        open.pop_back();
        if (step.use_count() != 1) continue;
        std::ranges::move(step->inputs, std::back_inserter(open));
        step->inputs.clear();
    }
}

Step* step_of(const NDArray& array) { return static_cast<Step*>(array.origin().get()); }

Link link_to(const Input& input) {
    const EngineLock lock;
    const NDArray* array = input.array();
    const Step* step = array ? step_of(*array) : nullptr;
    if (!step || !step->active || !graph::is_inexact(array->dtype())) return {};
    const Layout& seen = array->layout();
    const bool within = seen.size() == 0 ||
                        (seen.lowest() >= step->first && seen.highest() < step->first + step->size);
    if (step->kind == Kind::refused || (step->dtype == array->dtype() && within))
        return {std::static_pointer_cast<Step>(array->origin()), seen};
    const char* name = step->dtype == array->dtype() ? "as_strided" : "a view of another dtype";
    return {std::make_shared<Step>(Kind::refused, name, *array), seen};
}

NDArray keep(const NDArray& array) {
    const EngineLock lock;
    return array::readable(array);
}

void attach(const NDArray& result, std::string_view name, std::vector<Link> inputs, Rule rule,
            Holds holds) {
    if (!graph::is_inexact(result.dtype()) || !any_step(inputs)) return;
    const EngineLock lock;
    if (graph::is_complex(result.dtype())) {
        const auto refused = std::ranges::find_if(
            inputs, [](const Link& link) { return link.step && link.step->kind == Kind::refused; });
        return result.set_origin(std::make_shared<Step>(
            Kind::refused, refused == inputs.end() ? "complex arithmetic" : refused->step->name,
            result));
    }
    const std::shared_ptr<Step> step = ruled_step(result, name, std::move(inputs), std::move(rule));
    step->holds = holds;
    result.set_origin(step);
}

void attach(std::span<const NDArray> results, std::string_view name, std::vector<Link> inputs,
            Rule rule) {
    if (results.empty() || !any_step(inputs)) return;
    const EngineLock lock;
    const std::shared_ptr<Step> all =
        ruled_step(results[0], name, std::move(inputs), std::move(rule));
    for (int i = 0; i < std::ssize(results); ++i) {
        if (!graph::is_inexact(results[i].dtype())) continue;
        const Kind kind = graph::is_complex(results[i].dtype()) ? Kind::refused : Kind::output;
        const auto step = std::make_shared<Step>(kind, name, results[i]);
        step->inputs = {{all, {}}};
        step->output = i;
        results[i].set_origin(step);
    }
}

// The first of several is the one to name: what follows an FFT has no gradient either.
void refuse(std::string_view name, std::span<const Input> inputs, const NDArray& result) {
    const EngineLock lock;
    const Step* old = step_of(result);
    if (old ? old->kind == Kind::leaf && old->active : !graph::is_inexact(result.dtype())) return;
    std::vector<Link> links;
    for (const Input& input : inputs) links.push_back(link_to(input));
    if (!old && !any_step(links)) return;
    for (const Link& link : links) {
        if (link.step && link.step->kind == Kind::refused) name = link.step->name;
    }
    result.set_origin(std::make_shared<Step>(Kind::refused, name, result));
}

Function::Function(std::string_view name, std::initializer_list<Input> inputs)
    : name_(name), inputs_(links_to({inputs.begin(), inputs.end()})) {}

NDArray Function::returns(NDArray result, Rule rule, Holds holds) {
    attach(result, name_, std::move(inputs_), std::move(rule), holds);
    return result;
}

}  // namespace frit::autograd

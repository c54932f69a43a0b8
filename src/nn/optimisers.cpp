#include "nn/optimisers.hpp"

#include <algorithm>
#include <cmath>

#include "array/algebra.hpp"
#include "array/function.hpp"
#include "array/storage.hpp"
#include "array/writes.hpp"
#include "engine/recovery.hpp"
#include "engine/registry.hpp"
#include "kernels/update.hpp"
#include "nn/activations.hpp"
#include "numpy/folds.hpp"
#include "support/lock.hpp"

namespace frit::nn {
namespace {

using namespace array;  // NOLINT(google-build-using-namespace): for its operators
using kernels::UpdateRule;

struct Formula {
    UpdateRule rule;
    std::size_t states;
};

double sign_for(bool maximize) { return maximize ? -1 : 1; }

// The numbers are in the order of the kernels' parameters.
Formula formula_of(const Sgd& how, double step) {
    return {{"sgd",
             {sign_for(how.maximize), how.weight_decay, how.rate, how.momentum,
              step == 1 ? 1 : 1 - how.dampening, static_cast<double>(how.nesterov)}},
            how.momentum != 0 ? 1U : 0U};
}

Formula formula_of(const Adam& how, double step) {
    return {
        {"adam",
         {sign_for(how.maximize), how.decoupled ? 0 : how.weight_decay,
          how.rate / (1 - std::pow(how.first_beta, step)),
          how.decoupled ? 1 - how.rate * how.weight_decay : 1, 1 - how.first_beta, how.second_beta,
          1 - how.second_beta, 1 / std::sqrt(1 - std::pow(how.second_beta, step)), how.epsilon,
          static_cast<double>(how.amsgrad)}},
        how.amsgrad ? 3U : 2U};
}

Formula formula_of(const RmsProp& how, double /*step*/) {
    return {{"rmsprop",
             {sign_for(how.maximize), how.weight_decay, how.rate, how.alpha, 1 - how.alpha,
              how.epsilon, how.momentum, static_cast<double>(how.centered)}},
            1U + (how.momentum != 0 ? 1U : 0U) + (how.centered ? 1U : 0U)};
}

/// An update as its kernel needs it: whole cells in C order, of one dtype. Any other array is
/// updated as a copy.
struct Job {
    explicit Job(const Update& update);

    bool shares_launch(const Job& other) const;
    void write_back() const;

    UpdateRule rule;
    DType dtype;
    std::vector<NDArray> given;  ///< the parameter, then its state
    std::vector<NDArray> written;
    NDArray gradient;
};

Job::Job(const Update& update)
    : dtype(update.parameter.dtype() == DType::float64 ? DType::float64 : DType::float32),
      given{update.parameter},
      gradient(c_copy(as_dtype(update.gradient, dtype))) {
    const NDArray& parameter = update.parameter;
    require_floats("step", parameter);
    const Formula formula = std::visit(
        [&](const auto& how) { return formula_of(how, static_cast<double>(update.step)); },
        update.method);
    rule = formula.rule;
    given.insert(given.end(), update.state.begin(), update.state.end());
    const auto suits = [&](const NDArray& array) {
        return array.shape() == parameter.shape() && &array.engine() == &parameter.engine();
    };
    if (update.state.size() != formula.states || update.step < 1 || !suits(gradient) ||
        !std::ranges::all_of(given, suits) || !std::ranges::all_of(given, &NDArray::is_writeable)) {
        throw ValueError(
            text("step: the parameter of shape {} must be writeable, and have a gradient and state "
                 "of its shape on its device",
                 to_text(parameter.shape())));
    }
    for (const NDArray& array : given) {
        const bool as_it_is = array.dtype() == dtype && array.layout().is_contiguous() &&
                              array.size() == storage_size(array);
        written.push_back(as_it_is ? array : c_copy(as_dtype(array, dtype)));
    }
}

bool Job::shares_launch(const Job& other) const {
    return rule == other.rule && dtype == other.dtype && given[0].cell() != other.given[0].cell() &&
           &gradient.engine() == &other.gradient.engine();
}

void Job::write_back() const {
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (written[i].cell() != given[i].cell()) assign(given[i], written[i]);
    }
}

// Getting one array's memory can release the lock, and let another thread see an earlier one.
std::vector<kernels::Updated> memory_of(std::span<const Job> jobs) {
    for (bool ready = false; !ready;) {
        ready = true;
        for (const Job& job : jobs) {
            for (const NDArray& array : job.written) {
                if (has_exclusive_memory(array)) continue;
                exclusive_memory(array);
                ready = false;
            }
        }
    }
    std::vector<kernels::Updated> all;
    for (const Job& job : jobs) {
        kernels::Updated& one = all.emplace_back();
        one.size = job.gradient.size();
        one.gradient = &job.gradient.value()->block();
        for (const NDArray& array : job.written) one.written.push_back(&array.value()->block());
    }
    return all;
}

void start_inputs(std::span<const Job> jobs) {
    for (Engine* engine : engine::started_engines()) {
        std::vector<graph::Handle> values;
        for (const Job& job : jobs) {
            if (&job.gradient.engine() != engine) continue;
            values.push_back(job.gradient.value());
            for (const NDArray& array : job.written) values.push_back(array.value());
        }
        if (!values.empty()) engine->limits().flush_with(values);
    }
}

}  // namespace

void update(std::span<const Update> updates) {
    const EngineLock lock;
    const NoGrad paused;
    std::vector<Job> jobs;
    jobs.reserve(updates.size());
    for (const Update& each : updates) {
        if (each.parameter.size() > 0) jobs.emplace_back(each);
    }
    start_inputs(jobs);
    for (Job& job : jobs)
        job.gradient = NDArray(job.gradient.engine(), stored(job.gradient), job.gradient.layout());
    // Whatever may fail or be interrupted comes before the first update.
    for (std::size_t i = 1; i < jobs.size(); ++i) {
        if (jobs[i].dtype == jobs[i - 1].dtype && jobs[i].rule.name == jobs[i - 1].rule.name &&
            &jobs[i].gradient.engine() == &jobs[i - 1].gradient.engine())
            continue;
        kernels::load_update(jobs[i].gradient.engine().library(), jobs[i].rule.name, jobs[i].dtype);
    }
    memory_of(jobs);
    for (auto first = jobs.begin(); first != jobs.end();) {
        Engine& engine = first->gradient.engine();
        auto end = first + 1;
        while (end != jobs.end() && end - first < kernels::most_updated(engine.library()) &&
               std::all_of(first, end, [&](const Job& job) { return job.shares_launch(*end); })) {
            ++end;
        }
        const std::span<const Job> batch(first, end);
        with_memory(engine, "an optimiser's step", [&] {
            kernels::update(engine.library(), first->rule, first->dtype,
                            [&] { return memory_of(batch); });
        });
        for (const Job& job : batch) job.write_back();
        first = end;
    }
}

NDArray clip_norm(std::span<const NDArray> gradients, double most, double order) {
    if (!(order > 0))
        throw ValueError(text("clip_grad_norm_: norm_type is {}, not above 0", order));
    const NoGrad paused;
    Engine& engine = gradients.empty() ? engine::current_engine() : gradients[0].engine();
    NDArray total = full(engine, {}, 0, DType::float32);
    for (const NDArray& gradient : gradients) {
        if (gradient.size() == 0) continue;
        const NDArray sizes = absolute(
            graph::is_half(gradient.dtype()) ? as_dtype(gradient, DType::float32) : gradient);
        total = std::isinf(order) ? apply("maximum", {total, max(sizes, {})})
                                  : total + sum(apply("power", {sizes, order}), {});
    }
    if (!std::isinf(order)) total = apply("power", {total, 1 / order});
    const NDArray factor = apply("minimum", {most / (total + 1e-6), 1});
    for (const NDArray& gradient : gradients)
        assign(gradient, gradient * as_dtype(factor, gradient.dtype()));
    return std::move(total).as_result();
}

}  // namespace frit::nn

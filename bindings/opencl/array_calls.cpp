#include "array/bounds.hpp"
#include "array/core/promotion.hpp"
#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "array/writes.hpp"
#include "engine/registry.hpp"
#include "front.hpp"
#include "opencl/arrays.hpp"
#include "operator_table.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using array::Region;
using graph::Op;

nb::handle first_array(std::span<PyObject* const> objects) {
    const auto found =
        std::ranges::find_if(objects, [](PyObject* each) { return eager_array_in(each); });
    return found == objects.end() ? nullptr : *found;
}

nb::object queue_among(std::span<PyObject* const> objects, nb::handle queue) {
    for (PyObject* object : objects) {
        if (queue.is_none() && eager_array_in(object)) queue = eager_array_in(object)->queue;
    }
    if (instance<CommandQueue>(queue)) return nb::borrow(queue);
    if (queue.is_none()) throw ValueError("no array here has a queue; pass one, or use with_queue");
    throw_wrong_type("queue", "a CommandQueue", queue);
}

void wait_for_all(const array::EagerOperation& step, nb::handle events) {
    for (const nb::handle event : nb::borrow<nb::list>(events)) {
        if (!instance<cl::Event>(event)) throw_wrong_type("an Array's events", "events", event);
        step.wait_for(*instance<cl::Event>(event));
    }
}

/// A number, or what `get` gives for a sum: a NumPy array without axes.
std::optional<Number> scalar_in(nb::handle object) {
    const std::optional<Number> number = number_in(object);
    if (number || !object.type().is(numpy().attr("ndarray")) || to_integer(object.attr("ndim")) > 0)
        return number;
    return number_in(object[nb::tuple()]);
}

/// An operation of the table. Nothing unless every operand is an array or a number.
std::optional<NDArray> apply_op(ArrayCall& call, Op op, std::span<PyObject* const> objects) {
    std::array<std::optional<NDArray>, 2> arrays;
    std::array<array::Input, 2> inputs{0, 0};
    for (std::size_t i = 0; i < objects.size(); ++i) {
        const EagerArray* array = eager_array_in(objects[i]);
        if (array && !array->region.dtype) return std::nullopt;
        inputs[i] = array ? array::Input(arrays[i].emplace(call.step().read(array->region)))
                          : array::Input(*scalar_in(objects[i]));
    }
    return array::apply(op, std::span(inputs).first(objects.size()));
}

bool are_operands(std::span<PyObject* const> objects) {
    try {
        return std::ranges::all_of(
            objects, [](PyObject* each) { return eager_array_in(each) || scalar_in(each); });
    } catch (const Unsupported&) {
        return false;
    }
}

nb::object on_vectors(Op op, std::span<PyObject* const> objects, bool in_place) {
    nb::list all;
    for (PyObject* object : objects) all.append(nb::handle(object));
    return front::operate_on_vectors(op.c_name(), all, in_place);
}

nb::object operate(Op op, std::span<PyObject* const> objects) {
    if (!are_operands(objects)) return nb::not_implemented();
    ArrayCall call(objects, Py_None, Py_None);
    std::optional<NDArray> result = apply_op(call, op, objects);
    if (!result) return on_vectors(op, objects, false);
    const bool compares = op->rule == graph::TypeRule::test;
    return call.finish(
        call.make(std::move(*result), compares ? std::optional(DType::int8) : std::nullopt));
}

PyObject* unary(Op op, PyObject* operand) noexcept {
    return guarded([&] { return operate(op, {&operand, 1}); });
}

PyObject* binary(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&] { return operate(which.op, std::array{left, right}); });
}

PyObject* in_place(const Binary& which, PyObject* left, PyObject* right) noexcept {
    return guarded([&]() -> nb::object {
        const std::array objects{left, right};
        if (!are_operands(objects)) return nb::not_implemented();
        ArrayCall call(objects, Py_None, Py_None);
        std::optional<NDArray> result = apply_op(call, which.op, objects);
        if (!result) return on_vectors(which.op, objects, true);
        const EagerArray& target = *eager_array_in(left);
        const DType from = result->dtype();
        const DType to = *target.region.dtype;
        // PyOpenCL lets any integer wrap into any other.
        if (!array::can_cast_within_kind(from, to) &&
            !(graph::is_integer(from) && graph::is_integer(to))) {
            throw TypeError(text("{}: cannot cast the output from {} to {}", which.op->name,
                                 graph::name_of(from), graph::name_of(to)));
        }
        call.step().write(target.region, std::move(*result), true);
        call.note_written(target);
        call.finish();
        return nb::borrow(left);
    });
}

void check_assignable(const EagerArray& target, const EagerArray& source) {
    if ((target.region.dtype && source.region.dtype) || target.dtype.equal(source.dtype)) return;
    throw TypeError(text("cannot convert {} to {}", nb::str(source.dtype).c_str(),
                         nb::str(target.dtype).c_str()));
}

void assign(nb::handle self, nb::handle value, nb::handle queue, nb::handle wait_for) {
    ArrayCall call(std::array{self.ptr(), value.ptr()}, queue, wait_for);
    const auto& target = nb::cast<const EagerArray&>(self);
    const EagerArray* source = eager_array_in(value);
    if (source) check_assignable(target, *source);
    call.step().write(target.region,
                      source ? call.step().read(source->region)
                             : array::full(call.step().engine(), {}, to_number(value),
                                           target.region.dtype.value()),
                      true);
    call.note_written(target);
    call.finish();
}

std::vector<PyObject*> objects_of(const nb::tuple& operands, nb::handle last) {
    std::vector<PyObject*> objects;
    for (const nb::handle operand : operands) objects.push_back(operand.ptr());
    objects.push_back(last.ptr());
    return objects;
}

/// `lazy` are the first arguments.
std::vector<NDArray> call_lazily(ArrayCall& call, nb::handle function, const nb::tuple& operands,
                                 nb::list lazy = {}) {
    const DeviceCall device_call(Residence::device);
    const engine::DeviceScope scope(&call.step().engine());
    for (const nb::handle operand : operands) {
        const EagerArray* array = eager_array_in(operand);
        lazy.append(array ? wrap(call.step().read(array->region)) : operand);
    }
    const nb::object result = function(*lazy);
    return nb::isinstance<nb::tuple>(result) ? to_arrays(result) : std::vector{to_array(result)};
}

void modify(nb::handle function, nb::handle target, const nb::tuple& operands, nb::handle queue,
            nb::handle wait_for) {
    ArrayCall call(objects_of(operands, target), queue, wait_for);
    const auto& array = nb::cast<const EagerArray&>(target);
    nb::list first;
    first.append(wrap(call.step().lend_for_scatter(array.region)));
    call_lazily(call, function, operands, first);
    call.note_written(array);
    call.finish();
}

nb::object apply_function(nb::handle function, const nb::tuple& operands, nb::handle queue,
                          nb::handle allocator, nb::handle out, nb::handle wait_for) {
    ArrayCall call(objects_of(operands, out), queue, wait_for);
    call.use_allocator(allocator);
    std::vector<NDArray> results = call_lazily(call, function, operands);
    if (!out.is_none()) {
        if (!eager_array_in(out)) throw_wrong_type("out", "an Array", out);
        call.step().write(eager_array_in(out)->region, std::move(results.at(0)));
        call.note_written(*eager_array_in(out));
        call.finish();
        return nb::borrow(out);
    }
    if (results.size() == 1) return call.finish(call.make(std::move(results[0])));
    array::compute(results);
    std::vector<EagerArray> made;
    made.reserve(results.size());
    for (NDArray& result : results)
        call.note_written(made.emplace_back(call.make(std::move(result))));
    call.finish();
    nb::list all;
    for (EagerArray& array : made) all.append(call.wrap_result(std::move(array)));
    return nb::tuple(all);
}

}  // namespace

ArrayCall::ArrayCall(std::span<PyObject* const> objects, nb::handle queue, nb::handle wait_for)
    : first_(first_array(objects)),
      queue_(queue_among(objects, queue)),
      allocator_(first_ ? eager_array_in(first_)->allocator : nb::none()),
      step_(instance<CommandQueue>(queue_)->engine()) {
    for (const cl::Event& event : to_wait_list(wait_for)) step_.wait_for(event);
    for (PyObject* object : objects) {
        if (const EagerArray* array = eager_array_in(object)) wait_for_all(step_, array->events);
    }
}

void ArrayCall::use_allocator(nb::handle allocator) {
    if (!allocator.is_none()) allocator_ = nb::borrow(allocator);
}

EagerArray ArrayCall::make(Region region, nb::object dtype) {
    EagerArray array{.region = std::move(region),
                     .dtype = std::move(dtype),
                     .context = first_ ? eager_array_in(first_)->context : queue_.attr("context"),
                     .queue = queue_,
                     .allocator = allocator_,
                     .events = nb::list()};
    if (array.region.buffer) return array;
    if (allocator_.is_none()) {
        array.region.buffer = step_.allocate(array.region.bytes());
    } else {
        allocate(array);
    }
    return array;
}

EagerArray ArrayCall::make(NDArray result, std::optional<DType> shown) {
    const DType dtype = shown.value_or(result.dtype());
    nb::object described = nb::borrow(numpy_dtype(dtype));
    const bool takes = allocator_.is_none();
    EagerArray array =
        make(takes ? step_.take(std::move(result)) : Region::like(result), std::move(described));
    if (!takes) step_.write(array.region, std::move(result));  // NOLINT(bugprone-use-after-move)
    array.region.dtype = dtype;
    return array;
}

nb::object ArrayCall::finish() {
    nb::object event = wrap_event(step_.finish());
    for (const EagerArray* array : written_) add_event(*array, event);
    return event;
}

nb::object ArrayCall::finish(EagerArray result) {
    add_event(result, finish());
    return wrap_result(std::move(result));
}

std::vector<PyType_Slot> eager_operator_slots() {
    return slots_calling<unary, binary, in_place>(true);
}

void bind_array_calls(nb::module_& module) {
    const auto none = nb::none();
    module.def("_assign", assign, "target"_a, "value"_a, "queue"_a = none, "wait_for"_a = none);
    module.def("_apply", apply_function, "function"_a, "operands"_a, "queue"_a = none,
               "allocator"_a = none, "out"_a = none, "wait_for"_a = none);
    module.def("_modify", modify, "function"_a, "target"_a, "operands"_a, "queue"_a.none(),
               "wait_for"_a.none());
    module.def("_check_assignable", check_assignable);
    module.def(
        "_raise_late_errors",
        [](const CommandQueue* queue) {
            if (const auto engine = queue ? queue->known_engine : nullptr)
                array::raise_late_errors(*engine);
        },
        "queue"_a.none());
}

}  // namespace frit::python

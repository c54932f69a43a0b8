#include "kernels/snippets.hpp"

#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "cl/objects/cores.hpp"
#include "opencl/arguments.hpp"
#include "opencl/arrays.hpp"
#include "support/lock.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using array::Region;
using kernels::Folding;
using kernels::Snippet;

/// A parameter as the user declared it. An array is a buffer and an offset to the kernel.
struct Declared {
    std::string name;
    bool is_array = false;
    bool writes = false;
    std::optional<DType> number;
};

/// What the texts of a kernel share, from a `frit.cl._snippets.Frame`.
struct Frame {
    explicit Frame(nb::handle given)
        : snippet{.name = to_bytes(given.attr("name")),
                  .preamble = to_bytes(given.attr("preamble")),
                  .options = build_options(given.attr("options"))} {
        for (const nb::handle parameter : given.attr("parameters")) add(parameter);
    }

    void add(nb::handle parameter) {
        const std::string type = to_bytes(parameter.attr("ctype"));
        const std::optional<cl::NumberType> number = to_number_type(parameter.attr("dtype"));
        Declared& each = declared.emplace_back(Declared{to_bytes(parameter.attr("name")),
                                                        is_true(parameter.attr("is_array")),
                                                        !is_true(parameter.attr("is_const"))});
        if (number && number->lanes == 1) each.number = number->element;
        if (!each.is_array) return snippet.parameters.push_back({type, each.name, number});
        const char* qualifiers = each.writes ? "global" : "global const";
        snippet.parameters.push_back({text("{} {} *", qualifiers, type), each.name + "__base"});
        snippet.parameters.push_back({"long", each.name + "__offset"});
        snippet.prologue +=
            text("{0} {1} *{2} = ({0} {1} *)(({0} char *){2}__base + {2}__offset);\n", qualifiers,
                 type, each.name);
    }

    Snippet snippet;
    std::vector<Declared> declared;
};

/// The arguments of one launch. A kernel counts through memory, so an array that has gaps, or lies
/// otherwise than the first of its shape, is given as a copy.
class Operands {
public:
    Operands(ArrayCall& call, const Frame& frame) : call_(call), frame_(frame) {}

    void add(const Declared& declared, nb::handle object) {
        const EagerArray* array = declared.is_array ? eager_array_in(object) : nullptr;
        if (!array) {
            arguments.push_back(to_argument(object));
            if (declared.is_array) arguments.emplace_back(0);
            return;
        }
        check(declared, *array);
        const Region& region = array->region;
        const bool follows = first_ && first_->layout.shape == region.layout.shape;
        const Dims order = follows ? order_ : array::memory_order(region.layout);
        if (!first_) {
            first_ = &region;
            order_ = order;
        }
        const Region& given = region.lies_in(order) ? region : copy(region, order, declared.writes);
        const cl::Buffer buffer = call_.step().use(given, declared.writes);
        arguments.push_back(buffer ? cl::Argument(static_cast<const cl::Memory&>(buffer))
                                   : nullptr);
        arguments.emplace_back(given.layout.offset);
        if (!declared.writes) return;
        call_.note_written(*array);
        written_memory_.push_back(memory_of(region));
    }

    std::int64_t first_size() const {
        if (first_) return first_->layout.size();
        throw ValueError(text("{}(): no argument is an Array, so the call needs a range or a size",
                              frame_.snippet.name));
    }

    /// Call it before the launch. A pointer without `const` is often only read, and its copy must
    /// then not undo what was written through another one.
    void note_shared_memory() {
        for (Copy& copy : copies_) {
            if (std::ranges::count(written_memory_, memory_of(*copy.original)) < 2) continue;
            copy.before = copy.dense;
            copy.before->buffer = call_.step().allocate(copy.dense.bytes());
            call_.step().write(*copy.before, call_.step().read(copy.dense));
        }
    }

    void write_back() const {
        array::EagerOperation& step = call_.step();
        for (const Copy& copy : copies_) {
            if (!copy.before) {
                step.write(*copy.original, step.read(copy.dense));
                continue;
            }
            const NDArray after = step.read(as_bits(copy.dense));
            const NDArray changed =
                array::apply("not_equal", {after, step.read(as_bits(*copy.before))});
            const Region target = as_bits(*copy.original);
            step.write(target, array::apply("where", {changed, after, step.read(target)}), true);
        }
    }

    std::vector<cl::Argument> arguments;

private:
    struct Copy {
        const Region* original;
        Region dense;
        std::optional<Region> before;
    };

    static Region as_bits(Region region) {
        region.dtype.reset();
        return region;
    }

    // Null for all shared virtual memory.
    static const void* memory_of(const Region& region) {
        return region.buffer ? region.buffer.core().root().handle.get() : nullptr;
    }

    // Signs may differ, and a pointer to a vector or to bytes may look at anything.
    void check(const Declared& declared, const EagerArray& array) const {
        const std::optional<DType> own = array.region.dtype;
        if (!declared.number || !own || own == declared.number || graph::is_complex(*own) ||
            graph::size_of(*declared.number) == 1)
            return;
        if (graph::is_integer(*own) && graph::is_integer(*declared.number) &&
            graph::size_of(*own) == graph::size_of(*declared.number))
            return;
        throw cl::ArgumentError(CL_INVALID_ARG_VALUE,
                                text("{}(): `{}` points to {}, and got an array of {}; convert it "
                                     "with astype, or view it",
                                     frame_.snippet.name, declared.name,
                                     graph::name_of(*declared.number), graph::name_of(*own)));
    }

    const Region& copy(const Region& region, const Dims& order, bool writes) {
        Region dense = region;
        dense.shared = {};
        dense.buffer = call_.step().allocate(region.bytes());
        dense.layout = Region::dense(region.layout.shape, order, region.itemsize);
        call_.step().write(dense, call_.step().read(region));
        // A broadcast array can only have been read.
        if (writes && !region.layout.is_broadcast()) copies_.push_back({&region, dense});
        return latest_copy_ = std::move(dense);
    }

    ArrayCall& call_;
    const Frame& frame_;
    const Region* first_ = nullptr;
    Dims order_;
    Region latest_copy_;
    std::vector<Copy> copies_;  ///< that may be written
    std::vector<const void*> written_memory_;
};

class BoundSnippet {
public:
    using Launch = void (*)(kernels::SnippetKernel&, kernels::Library&, std::int64_t,
                            kernels::SnippetKernel::Arguments);

    template <class Kernel, class... Texts>
    static BoundSnippet of(nb::handle given, Texts... texts) {
        BoundSnippet bound(given);
        bound.kernel_ = std::make_shared<Kernel>(bound.frame_.snippet, std::move(texts)...);
        bound.launch_ = [](kernels::SnippetKernel& kernel, kernels::Library& library,
                           std::int64_t count, kernels::SnippetKernel::Arguments arguments) {
            if constexpr (std::same_as<Kernel, kernels::SnippetReduction>) {
                static_cast<Kernel&>(kernel).launch(library, 1, count, false, arguments);
            } else {
                static_cast<Kernel&>(kernel).launch(library, count, arguments);
            }
        };
        return bound;
    }

    /// With a `dtype` the last array is made here, without axes, and returned in place of the
    /// event.
    nb::object run(const nb::tuple& given, nb::handle count, nb::handle queue, nb::handle wait_for,
                   nb::handle dtype, nb::handle allocator) const {
        const std::vector<Declared>& declared = frame_.declared;
        const std::span objects(PySequence_Fast_ITEMS(given.ptr()), given.size());
        if (objects.size() + (dtype.is_none() ? 0 : 1) != declared.size()) {
            throw TypeError(text("{}() got {} arguments for {} parameters", frame_.snippet.name,
                                 objects.size(), declared.size()));
        }
        ArrayCall call(objects, queue, wait_for);
        call.use_allocator(allocator);
        kernels::Library& library = call.step().engine().library();
        Operands operands(call, frame_);
        for (std::size_t i = 0; i < objects.size(); ++i) operands.add(declared[i], objects[i]);
        const auto total = count.is_none() ? operands.first_size()
                                           : static_cast<std::int64_t>(to_size(count, "size"));
        nb::object result;
        if (!dtype.is_none()) {
            result = call.wrap_result(call.make(region_of(dtype), nb::borrow(dtype)));
            operands.add(declared.back(), result);
        }
        operands.note_shared_memory();
        {
            const EngineLock lock;
            launch_(*kernel_, library, total, operands.arguments);
        }
        operands.write_back();
        const nb::object event = call.finish();
        return result ? result : event;
    }

private:
    explicit BoundSnippet(nb::handle given) : frame_(given) {}

    Frame frame_;
    std::shared_ptr<kernels::SnippetKernel> kernel_;
    Launch launch_ = nullptr;
};

Folding to_folding(nb::handle given) {
    const auto part = [&](const char* name) { return to_bytes(given.attr(name)); };
    return {part("ctype"),    to_integer(given.attr("size")),
            part("identity"), part("combine"),
            part("fetch"),    part("deliver")};
}

}  // namespace

void bind_snippets(nb::module_& module) {
    const auto any = nb::arg().none();
    nb::class_<BoundSnippet>(module, "_Snippet")
        .def_static(
            "map",
            [](nb::handle frame, nb::handle operation, nb::handle before, nb::handle after) {
                return BoundSnippet::of<kernels::SnippetMap>(frame, to_bytes(operation),
                                                             to_bytes(before), to_bytes(after));
            })
        .def_static("reduction",
                    [](nb::handle frame, nb::handle folding) {
                        return BoundSnippet::of<kernels::SnippetReduction>(frame,
                                                                           to_folding(folding));
                    })
        .def_static("scan",
                    [](nb::handle frame, nb::handle folding, bool keeps_elements) {
                        return BoundSnippet::of<kernels::SnippetScan>(frame, to_folding(folding),
                                                                      keeps_elements);
                    })
        .def(
            "__call__",
            [](const BoundSnippet& self, const nb::tuple& arguments, nb::handle count,
               nb::handle queue, nb::handle wait_for) {
                return self.run(arguments, count, queue, wait_for, Py_None, Py_None);
            },
            any, any, any, any)
        .def("into_new", &BoundSnippet::run, any, any, any, any, any, any);
}

}  // namespace frit::python

#include <initializer_list>

#include "cl/commands/download.hpp"
#include "cl/commands/peer_copy.hpp"
#include "cl/objects/image_format.hpp"
#include "convert.hpp"
#include "interop/lending.hpp"
#include "opencl/host.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using cl::Place;

/// Keyword arguments, of which each must be taken.
class Keywords {
public:
    explicit Keywords(const nb::kwargs& given) : left_(given) {}

    /// The first of `names` that was given, else `None`.
    nb::object take(std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (left_.empty() || !left_.contains(name)) continue;
            nb::object value = left_[name];
            nb::del(left_[name]);
            if (!value.is_none()) return value;
        }
        return nb::none();
    }
    cl::Sizes sizes(std::initializer_list<const char*> names) {
        return to_sizes(take(names), *names.begin());
    }

    void finish(nb::handle dest, nb::handle src) const {
        if (left_.empty()) return;
        throw TypeError(text("enqueue_copy from {} to {} cannot use {}", a_type(src), a_type(dest),
                             nb::repr(left_.keys()).c_str()));
    }

private:
    nb::dict left_;
};

Place place_of(nb::handle object, nb::handle opposite, bool is_target) {
    if (const auto* memory = instance<cl::Memory>(object)) return *memory;
    if (const auto* shared = instance<cl::Svm>(object)) return *shared;
    if (Array* array = array_object(object)) return loanable(*array);
    cl::HostMemory host = host_memory(object, is_target ? "dest" : "src", is_target);
    if (array_object(opposite) &&
        !PyBuffer_IsContiguous(&BufferView(object, PyBUF_STRIDES).get(), 'C')) {
        throw ValueError(
            "enqueue_copy: a Frit array is copied in C order, so the host's must be in it too");
    }
    return host;
}

bool is_memory(const Place& place) { return std::holds_alternative<cl::Memory>(place.storage); }

bool is_host(const Place& place) { return std::holds_alternative<cl::HostMemory>(place.storage); }

bool is_image(const Place& place) {
    return is_memory(place) && cl::is_image(std::get<cl::Memory>(place.storage).type());
}

void locate(Keywords& keywords, Place& to, Place& from) {
    if (is_image(to) != is_image(from)) {
        (is_image(to) ? to : from).origin = keywords.sizes({"origin"});
        Place& other = is_image(to) ? from : to;
        if (is_memory(other)) other.origin = keywords.sizes({"offset"});
        if (!is_memory(other)) other.pitches = keywords.sizes({"pitches"});
    } else if (is_host(to) || is_host(from) || is_memory(to) != is_memory(from)) {
        const bool uploads = is_host(from) || is_memory(to);
        Place& device = uploads ? to : from;
        Place& host = uploads ? from : to;
        device.origin = keywords.sizes(
            {uploads ? "dst_offset" : "src_offset", "buffer_origin", "device_offset"});
        device.pitches = keywords.sizes({"buffer_pitches"});
        host.origin = keywords.sizes({"host_origin"});
        host.pitches = keywords.sizes({"host_pitches"});
    } else {
        to.origin = keywords.sizes({"dst_offset", "dst_origin", "dest_offset", "dest_origin"});
        to.pitches = keywords.sizes({"dst_pitches"});
        from.origin = keywords.sizes({"src_offset", "src_origin"});
        from.pitches = keywords.sizes({"src_pitches"});
    }
}

nb::object enqueue_copy(const CommandQueue& queue, nb::handle dest, nb::handle src,
                        const nb::kwargs& given) {
    const DeviceCall with_arrays;
    Keywords keywords(given);
    bool blocks = false;
    nb::handle ward;
    cl::Event done;
    {  // so that the host's array is free again when a blocking copy returns
        Place to = place_of(dest, src, true);
        Place from = place_of(src, dest, false);
        locate(keywords, to, from);
        const nb::object region = keywords.take({"region", "byte_count"});
        const bool whole = PyLong_Check(region.ptr()) && region.equal(nb::int_(-1));
        const nb::object is_blocking = keywords.take({"is_blocking"});
        blocks = is_blocking.is_none() ? !is_memory(to) || !is_memory(from) : is_true(is_blocking);
        const cl::WaitList after = to_wait_list(keywords.take({"wait_for"}));
        keywords.finish(dest, src);
        if (is_host(to) || is_host(from)) ward = is_host(to) ? dest : src;
        done = (blocks ? cl::copy_and_wait : cl::copy)(
            queue.use(), to, from, whole ? cl::Sizes() : to_sizes(region, "region"), after);
    }
    with_arrays.finish();
    release_dropped();
    if (!ward) return nb::cast(done, nb::rv_policy::copy);
    return nb::cast(NannyEvent(done, blocks ? nb::none() : nb::borrow(ward)));
}

cl::Event fill(const CommandQueue& queue, nb::handle dest, nb::handle pattern, nb::handle size,
               nb::handle offset, nb::handle wait_for) {
    const cl::HostMemory bytes = initial_memory(pattern, 0, "pattern");
    const std::size_t start = to_size(offset, "offset");
    const auto on = [&](const auto& target) {
        const std::size_t rest = target.size() - std::min(start, target.size());
        return cl::fill(queue.use(), target, bytes, start,
                        size.is_none() ? rest : to_size(size, "size"), to_wait_list(wait_for));
    };
    if (const auto* memory = instance<cl::Memory>(dest)) return on(*memory);
    if (const auto* shared = instance<cl::Svm>(dest)) return on(*shared);
    throw_wrong_type("a fill", "a Buffer or shared virtual memory", dest);
}

}  // namespace

void bind_copies(nb::module_& module) {
    module.def("enqueue_copy", enqueue_copy, "queue"_a, "dest"_a, "src"_a, "kwargs"_a,
               "Copy between host memory, buffers, images, shared memory and Frit's arrays.");
    module.def("enqueue_fill", fill, "queue"_a, "dest"_a, "pattern"_a, "size"_a.none(),
               nb::kw_only(), "offset"_a = 0, "wait_for"_a = nb::none());
    module.def(
        "enqueue_fill_buffer",
        [](const CommandQueue& queue, nb::handle memory, nb::handle pattern, nb::handle offset,
           nb::handle size,
           nb::handle wait_for) { return fill(queue, memory, pattern, size, offset, wait_for); },
        "queue"_a, "mem"_a, "pattern"_a, "offset"_a, "size"_a, "wait_for"_a = nb::none());
    module.def(
        "enqueue_svm_memfill",
        [](const CommandQueue& queue, nb::handle dest, nb::handle pattern, nb::handle size,
           nb::handle wait_for) { return fill(queue, dest, pattern, size, nb::int_(0), wait_for); },
        "queue"_a, "dest"_a, "pattern"_a, "byte_count"_a = nb::none(), "wait_for"_a = nb::none());
    module.def(
        "enqueue_copy_buffer_p2p_amd",
        [](const cl::Platform& platform, const CommandQueue& queue, const cl::Memory& src,
           const cl::Memory& dest, nb::handle size, nb::handle wait_for) {
            const std::size_t bytes =
                size.is_none() ? std::min(src.size(), dest.size()) : to_size(size, "size");
            return cl::copy_between_peers(platform, queue.use(), dest, src, bytes,
                                          to_wait_list(wait_for));
        },
        "platform"_a, "queue"_a, "src"_a, "dest"_a, "size"_a = nb::none(),
        "wait_for"_a = nb::none());
}

}  // namespace frit::python

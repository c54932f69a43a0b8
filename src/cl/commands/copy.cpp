#include <algorithm>

#include "cl/commands/command.hpp"
#include "cl/driver/sizes.hpp"
#include "cl/objects/deferred_release.hpp"
#include "cl/objects/image_format.hpp"
#include "cl/objects/lender.hpp"
#include "frit/cl/commands.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Lender;
using detail::MemoryCore;
using detail::QueueCore;

// From this size on, other threads run during the enqueue. See `Quirk::copies_during_enqueue`.
constexpr std::size_t long_copy = std::size_t{256} << 10;

constexpr const char* copying = "copy";

/// One end of a copy, which keeps its memory alive.
struct End {
    enum Kind : std::uint8_t { host, shared, buffer, image };

    End(QueueCore& queue, const Place& given, const char* role, bool writes = false);

    bool has_pointer() const { return kind == host || kind == shared; }
    bool is_watched() const { return memory && memory->root().watcher; }
    bool has_rows() const { return place.origin.size() > 1 || !place.pitches.empty(); }
    std::size_t left() const { return size - std::min(size, origin[0]); }
    cl_mem raw() const { return memory->handle.get(); }
    void* start() const { return static_cast<char*>(range.data) + origin[0]; }

    void check_bytes(const Sizes& region, bool as_rows) const;

    const Place& place;
    const char* name;
    Kind kind = host;
    std::array<std::size_t, 3> origin;
    std::array<std::size_t, 3> pitches;
    std::size_t size = 0;
    HostMemory range;
    std::shared_ptr<MemoryCore> memory;
};

End::End(QueueCore& queue, const Place& given, const char* role, bool writes)
    : place(given), name(role), origin(given.origin.padded(0)), pitches(given.pitches.padded(0)) {
    if (const auto* object = std::get_if<Memory>(&place.storage)) {
        kind = is_image(object->type()) ? image : buffer;
        size = (kind == image ? image_on(queue, *object, copying)
                              : buffer_on(queue, *object, copying, writes))
                   .size;
        memory = object->share_core();
        return;
    }
    if (const auto* svm = std::get_if<Svm>(&place.storage)) {
        kind = shared;
        range = svm->core().range;
    } else {
        range = std::get<HostMemory>(place.storage);
    }
    size = range.size;
}

void End::check_bytes(const Sizes& region, bool as_rows) const {
    if (!as_rows) return check_span(copying, name, origin[0], region[0], size);
    const std::size_t needed = reach(place.origin, region, place.pitches);
    if (needed <= size) return;
    throw Error(
        CL_INVALID_VALUE, copying,
        text("the region {} at {} with pitches {} needs {} bytes, and the {} has {}",
             to_text(region), to_text(place.origin), to_text(place.pitches), needed, name, size));
}

class Copy {
public:
    Copy(std::shared_ptr<QueueCore> queue, const Place& target, const Place& source,
         const Sizes& region, const WaitList& after, bool may_unlock)
        : queue_(std::move(queue)),
          to_(*queue_, target, "target", true),
          from_(*queue_, source, "source"),
          region_(region.empty() ? whole_region() : region),
          extents_(region_.padded(1)),
          after_(after),
          may_unlock_(may_unlock && !to_.is_watched() && !from_.is_watched()) {}

    Event enqueue();

private:
    Sizes whole_region() const;
    Event bytes();
    Event rows();
    Event pixels();
    Event shared();

    template <class Entry, class... Arguments>
    Event run(const char* call, Entry entry, Arguments... arguments) {
        const char* name = to_.has_pointer() ? "download" : from_.has_pointer() ? "upload" : "copy";
        Command command(*queue_, call, after_, {name, false, bytes_});
        cl_int status = CL_SUCCESS;
        if (may_unlock_ && bytes_ >= long_copy && (to_.has_pointer() || from_.has_pointer())) {
            blocking([&] { status = command.attempt(entry, arguments...); });
        } else {
            status = command.attempt(entry, arguments...);
        }
        check(status, call);
        return command.enqueued();
    }

    const cl_icd_dispatch& driver() const { return api(queue_->handle.get()); }

    std::shared_ptr<QueueCore> queue_;
    End to_;
    End from_;
    Sizes region_;
    std::array<std::size_t, 3> extents_;
    const WaitList& after_;
    bool may_unlock_;
    std::size_t bytes_ = 0;
};

#define CALL(entry) #entry, driver().entry

Sizes Copy::whole_region() const {
    for (const End* end : {&from_, &to_}) {
        if (end->kind != End::image) continue;
        Sizes rest;
        for (const std::size_t extent : end->memory->shape) {
            rest.push_back(extent - std::min(extent - 1, end->origin[rest.size()]));
        }
        return rest;
    }
    if (to_.has_rows() || from_.has_rows()) {
        throw Error(CL_INVALID_VALUE, copying, "a copy with rows or pitches needs a region");
    }
    if (to_.kind == End::host) return {to_.left()};
    return {from_.kind == End::host ? from_.left() : std::min(to_.left(), from_.left())};
}

Event Copy::enqueue() {
    if (to_.kind == End::host && from_.kind == End::host) {
        throw TypeError("copy: both ends are host memory");
    }
    if (to_.range.read_only) throw Error(CL_INVALID_VALUE, copying, "the target is read-only");
    bytes_ = capped_product(extents_[0], capped_product(extents_[1], extents_[2]));
    Event done;
    if (to_.kind == End::image || from_.kind == End::image) {
        done = pixels();
    } else if (region_.size() > 1 || to_.has_rows() || from_.has_rows()) {
        done = rows();
    } else {
        done = bytes();
    }
    keep_until(done, to_.range.owner);
    keep_until(done, from_.range.owner);
    return done;
}

Event Copy::bytes() {
    to_.check_bytes(region_, false);
    from_.check_bytes(region_, false);
    if (bytes_ == 0) return Queue(queue_).marker(after_);
    if (to_.has_pointer() && from_.has_pointer()) return shared();
    if (to_.has_pointer()) {
        return run(CALL(clEnqueueReadBuffer), from_.raw(), CL_FALSE, from_.origin[0], bytes_,
                   to_.start());
    }
    if (from_.has_pointer()) {
        return run(CALL(clEnqueueWriteBuffer), to_.raw(), CL_FALSE, to_.origin[0], bytes_,
                   from_.start());
    }
    return run(CALL(clEnqueueCopyBuffer), from_.raw(), to_.raw(), from_.origin[0], to_.origin[0],
               bytes_);
}

Event Copy::shared() {
    const auto entry =
        FRIT_CL_SINCE(200, queue_->context->version, queue_->handle.get(), clEnqueueSVMMemcpy);
    return run("clEnqueueSVMMemcpy", entry, CL_FALSE, to_.start(), from_.start(), bytes_);
}

Event Copy::rows() {
    if (to_.has_pointer() && from_.has_pointer()) {
        throw TypeError("copy: OpenCL copies no rows to or from shared virtual memory");
    }
    if (bytes_ == 0) return Queue(queue_).marker(after_);
    to_.check_bytes(region_, true);
    from_.check_bytes(region_, true);
    if (to_.has_pointer()) {
        return run(CALL(clEnqueueReadBufferRect), from_.raw(), CL_FALSE, from_.origin.data(),
                   to_.origin.data(), extents_.data(), from_.pitches[0], from_.pitches[1],
                   to_.pitches[0], to_.pitches[1], to_.range.data);
    }
    if (from_.has_pointer()) {
        return run(CALL(clEnqueueWriteBufferRect), to_.raw(), CL_FALSE, to_.origin.data(),
                   from_.origin.data(), extents_.data(), to_.pitches[0], to_.pitches[1],
                   from_.pitches[0], from_.pitches[1], from_.range.data);
    }
    return run(CALL(clEnqueueCopyBufferRect), from_.raw(), to_.raw(), from_.origin.data(),
               to_.origin.data(), extents_.data(), from_.pitches[0], from_.pitches[1],
               to_.pitches[0], to_.pitches[1]);
}

Event Copy::pixels() {
    for (const End* end : {&from_, &to_}) {
        if (end->kind != End::image) continue;
        check_pixels(copying, end->place.origin, region_, end->memory->shape);
    }
    if (bytes_ == 0) return Queue(queue_).marker(after_);
    const End& image = from_.kind == End::image ? from_ : to_;
    const End& other = from_.kind == End::image ? to_ : from_;
    bytes_ = capped_product(bytes_, image.memory->pixel_size);
    if (other.kind == End::image) {
        return run(CALL(clEnqueueCopyImage), from_.raw(), to_.raw(), from_.origin.data(),
                   to_.origin.data(), extents_.data());
    }
    if (other.place.origin.size() > 1 || (other.kind == End::buffer && other.has_rows())) {
        throw TypeError("copy: opposite an image, give one offset, and pitches only for the host");
    }
    if (other.kind == End::buffer) {
        other.check_bytes({bytes_}, false);
        if (&image == &from_) {
            return run(CALL(clEnqueueCopyImageToBuffer), from_.raw(), to_.raw(),
                       from_.origin.data(), extents_.data(), to_.origin[0]);
        }
        return run(CALL(clEnqueueCopyBufferToImage), from_.raw(), to_.raw(), from_.origin[0],
                   to_.origin.data(), extents_.data());
    }
    const std::size_t row = extents_[0] * image.memory->pixel_size;
    other.check_bytes({row, extents_[1], extents_[2]}, true);
    // See `Quirk::differs_on_layer_pitch`.
    if (image.memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        other.check_bytes({row, 1, extents_[1]}, true);
    if (&image == &from_) {
        return run(CALL(clEnqueueReadImage), from_.raw(), CL_FALSE, from_.origin.data(),
                   extents_.data(), to_.pitches[0], to_.pitches[1], to_.start());
    }
    return run(CALL(clEnqueueWriteImage), to_.raw(), CL_FALSE, to_.origin.data(), extents_.data(),
               from_.pitches[0], from_.pitches[1], from_.start());
}

#undef CALL

// Without a region, the whole array is copied, as with host memory.
Event copy_with_arrays(const std::shared_ptr<QueueCore>& queue, std::array<Place, 2> ends,
                       Sizes region, const WaitList& after) {
    std::vector<Lender::Loan> loans;
    std::vector<Place*> lent;
    for (Place& end : ends) {
        const auto* array = std::get_if<detail::Loanable>(&end.storage);
        if (!array) continue;
        const bool writes = &end == ends.data();
        if (writes && !array->lender->writeable()) {
            throw Error(CL_INVALID_VALUE, copying, "the target is read-only");
        }
        loans.push_back({array->lender.get(), writes});
        lent.push_back(&end);
    }
    const std::array<Place, 2> lenders = ends;
    return loans[0].lender->lend(loans, *queue, [&](WaitList first) {
        first.insert(first.end(), after.begin(), after.end());
        for (std::size_t i = 0; i < loans.size(); ++i) {
            if (!loans[i].buffer) return Queue(queue).marker(first);
            lent[i]->storage = loans[i].buffer;
        }
        const auto is_buffer = [](const Place& end) {
            const auto* memory = std::get_if<Memory>(&end.storage);
            return memory && !is_image(memory->type()) && end.origin.size() < 2;
        };
        if (region.empty() && is_buffer(ends[0]) && is_buffer(ends[1])) {
            region = {End(*queue, *lent.back(), "array").left()};
        }
        return Copy(queue, ends[0], ends[1], region, first, false).enqueue();
    });
}

}  // namespace

Event copy(const Queue& queue, const Place& target, const Place& source, const Sizes& region,
           const WaitList& after) {
    const Activity activity("copy");
    const EngineLock lock;
    if (std::holds_alternative<detail::Loanable>(target.storage) ||
        std::holds_alternative<detail::Loanable>(source.storage)) {
        return copy_with_arrays(queue.share_core(), {target, source}, region, after);
    }
    return Copy(queue.share_core(), target, source, region, after, true).enqueue();
}

}  // namespace frit::cl

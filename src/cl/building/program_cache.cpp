#include "cl/building/program_cache.hpp"

#include <charconv>

#include "cl/driver/error.hpp"
#include "cl/driver/pocl_cache.hpp"
#include "os/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using detail::Function;
using detail::ProgramCore;

// This is part of every key. Change it when the layout of an entry changes.
constexpr std::string_view layout = "user program";

// Under `Quirk::compiles_again_for_binary`, a binary costs about 90 ms for each kernel, used or
// not. A program then loads in 2 ms, against 30 from the driver's own cache.
constexpr std::size_t builds_that_pay_for_a_kernel = 3;

// An entry is a sequence of fields. Each is written as its size, a colon and its bytes.
void put(std::string& entry, std::string_view field) {
    entry.append(std::to_string(field.size())).append(":").append(field);
}

class Fields {
public:
    explicit Fields(std::string_view entry) : rest_(entry) {}

    bool empty() const { return rest_.empty(); }

    std::string next() {
        const std::size_t start = rest_.find(':') + 1;
        const std::size_t size = number_in(rest_);
        if (start == 0 || size > rest_.size() - start) throw Error(CL_INVALID_BINARY, "the cache");
        std::string field(rest_.substr(start, size));
        rest_.remove_prefix(start + size);
        return field;
    }
    cl_uint number() { return number_in(next()); }

private:
    static std::size_t number_in(std::string_view digits) {
        std::size_t value = 0;
        const char* start = digits.data();
        std::from_chars(start, start + digits.size(), value);
        return value;
    }

    std::string_view rest_;
};

void put(std::string& entry, const Signature& signature) {
    put(entry, signature.name);
    put(entry, signature.attributes);
    put(entry, std::to_string(signature.parameters.size()));
    for (const Parameter& each : signature.parameters) {
        put(entry, each.name);
        put(entry, each.type_name);
        put(entry, std::to_string(each.address));
        put(entry, std::to_string(each.access));
        put(entry, std::to_string(each.qualifiers));
        put(entry, each.underlying);
        put(entry, each.loses_const ? "1" : "0");
    }
}

Signature take_signature(Fields& fields) {
    Signature signature{fields.next(), fields.next()};
    for (cl_uint left = fields.number(); left > 0; --left) {
        signature.parameters.emplace_back(Declaration{fields.next(), fields.next(), fields.number(),
                                                      fields.number(), fields.number(),
                                                      fields.next(), fields.number() != 0});
    }
    return signature;
}

}  // namespace

CachedProgram::CachedProgram(std::string_view entry, std::size_t devices) {
    Fields fields(entry);
    while (binaries.size() < devices) {
        binaries.push_back(fields.next());
        logs.push_back(fields.next());
    }
    while (!fields.empty()) signatures.push_back(take_signature(fields));
}

std::string digest_of(const Headers& headers) {
    std::string all;
    for (const SourceFile& file : headers.files) {
        put(all, file.path);
        put(all, file.content);
    }
    return digest(all);
}

ProgramCache::ProgramCache(const ProgramCore& program, std::string_view options,
                           const Headers& headers, std::string_view folder)
    : program_(program), disk_(os::path_of(folder)) {
    std::string all(layout);
    for (const Device& device : program.context->devices) put(all, compiler_identity(device));
    put(all, options);
    put(all, digest_of(headers));
    put(all, *program.source);
    key_ = digest(all);
}

std::shared_ptr<ProgramCore> ProgramCache::load(const std::string& driver_options) const {
    const auto entry = disk_.load(key_);
    if (!entry) return nullptr;
    auto loaded = std::make_shared<ProgramCore>(ProgramCore{program_.context, {}, program_.source});
    loaded->is_binary = true;
    const std::vector<Device>& devices = program_.context->devices;
    try {
        const CachedProgram cached(*entry, devices.size());
        for (std::size_t i = 0; i < devices.size(); ++i) {
            loaded->built.logs[devices[i].get()] = cached.logs[i];
        }
        for (const Signature& signature : cached.signatures) {
            loaded->built.functions[signature.name] =
                std::make_shared<Function>(Function{signature});
        }
        loaded->handle = program_from_binaries(program_.context->raw(), devices, cached.binaries);
        check(build_program(loaded->handle.get(), devices, driver_options), "clBuildProgram");
        return loaded;
    } catch (const Error&) {
        return nullptr;
    }
}

std::optional<std::size_t> ProgramCache::count_build() const {
    if (!caches_builds(program_.context->devices[0])) return std::nullopt;
    const std::string key = digest(key_ + pocl_cache_folder().string());
    const std::string marks = disk_.load(key).value_or("");
    disk_.store({key}, marks + "+");
    return marks.size();
}

bool ProgramCache::store(const ProgramCore& built) const {
    if (!disk_.prepare()) return true;
    const std::optional<std::size_t> earlier = count_build();
    try {
        const auto kernels =
            program_info(built.handle.get(), CL_PROGRAM_NUM_KERNELS).as<std::size_t>();
        if (!earlier || *earlier >= builds_that_pay_for_a_kernel * kernels) store_binaries(built);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): that only costs the next build time
    }
    return earlier.value_or(0) == 0;
}

void ProgramCache::store_binaries(const ProgramCore& built) const {
    const std::vector<Device>& devices = built.context->devices;
    const std::vector<std::string> binaries = binaries_of(built.handle.get());
    const auto order = program_info(built.handle.get(), CL_PROGRAM_DEVICES).list<cl_device_id>();
    if (order != ids_of(devices) || binaries.size() != devices.size()) return;
    std::string entry;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        put(entry, binaries[i]);
        put(entry, built.built.logs.at(order[i]));
    }
    for (const RawKernel& kernel : all_kernels(built.handle.get())) {
        const Signature own = Signature::of(kernel.get());
        const auto known = built.built.functions.find(own.name);
        put(entry, known == built.built.functions.end() ? own : known->second->signature);
    }
    disk_.store({key_}, entry);
}

}  // namespace frit::cl

#include "runtime/failure.hpp"

#include "support/text.hpp"

namespace frit::runtime {
namespace {

class NamedError : public cl::Error {
public:
    NamedError(std::string_view operation, const cl::Error& cause)
        : Error(text("{}: {}", operation, cause.what()), cause.status(), cause.routine()) {}
};

}  // namespace

void rethrow_in(std::string_view operation, Runtime& runtime) {
    try {
        throw;
    } catch (const MemoryError& error) {
        throw MemoryError(text("{}: {}", operation, error.what()));
    } catch (const cl::Error& error) {
        if (error.status() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw NamedError(operation, error);
        throw MemoryError(
            text("{}: {}, with {}", operation, error.what(), runtime.pool().budget().describe()));
    }
}

}  // namespace frit::runtime

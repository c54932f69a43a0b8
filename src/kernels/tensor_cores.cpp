#include "kernels/tensor_cores.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace frit::kernels {
namespace {

constexpr std::string_view fragments =
#include "kernels/fragments.cl.inc"
    ;
constexpr std::string_view probe =
#include "kernels/tensor_probe.cl.inc"
    ;

constexpr std::size_t warp = 32;

}  // namespace

std::string_view fragments_source() { return fragments; }

bool tensor_cores_work(Library& library, runtime::Runtime& runtime, DType dtype) {
    const std::string preamble =
        text("typedef {} T;\n#define FACTOR_BITS {}\n{}", graph::info(dtype).register_type,
             8 * graph::size_of(dtype), fragments);
    cl::GeneratedKernel kernel;
    try {
        kernel = library.load(probe, preamble, {"probe_tensor_cores"}).at(0);
    } catch (const cl::Error&) {
        return false;  // an older card, or an older driver
    }
    const runtime::Block answers = library.allocate(warp, 1);
    kernel.set_argument(0, answers.buffer());
    runtime.launch(kernel, {warp}, {warp}, warp);
    std::array<std::uint8_t, warp> agrees{};
    runtime.download(answers, 0, agrees.data(), warp);
    return std::all_of(agrees.begin(), agrees.end(), [](std::uint8_t lane) { return lane == 1; });
}

}  // namespace frit::kernels

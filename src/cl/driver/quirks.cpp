#include "cl/driver/quirks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace frit::cl {
namespace quirks {
namespace {

using enum Quirk;
using enum Vendor;
using enum QuirkRow::Reach;

constexpr QuirkRow::Versions all_versions{};

// clang-format off
constexpr auto table = std::to_array<QuirkRow>({
    // PoCL: building
    {compiles_again_for_binary, pocl, all_versions, only_there,
     "PoCL compiles every kernel once more when it is asked for a binary, but finds a source in "
     "its own cache. So a cache entry starts as source, and becomes a binary after many loads."},
    {reads_builtin_header_slowly, pocl, all_versions, only_there,
     "Reading the prototypes of all of OpenCL C is five sixths of a short build. So Frit's own "
     "programs skip that header, and declare the functions that they call."},
    {crashes_on_damaged_cache, pocl, all_versions, everywhere,
     "PoCL crashes on a damaged file in its own cache, in every later run too, and cannot build "
     "if that folder is read-only or full. So Frit looks after the folder."},
    {aborts_on_rebuilt_binary, pocl, all_versions, everywhere,
     "PoCL 3.1 aborts if a program from binaries is built twice, so a second build is skipped."},
    {compiles_kernel_body_thrice, pocl, all_versions, everywhere,
     "PoCL compiles a kernel's body three times over, so a kernel of the CPU style only calls a "
     "function that is not inlined."},
    {unrolls_guards_slowly, pocl, all_versions, on_every_cpu,
     "PoCL takes time exponential in the number of guards that an unrolled loop lines up, so "
     "loops of the GPU style are not unrolled on a CPU."},
    {copies_code_after_skipped_barrier, pocl, all_versions, everywhere,
     "PoCL duplicates all the code after a barrier that may be skipped, so a team's reduction is "
     "a loop that always runs at least once."},

    // PoCL: running
    {aborts_on_excess_local_memory, pocl, all_versions, on_every_cpu,
     "PoCL aborts if a kernel needs more local memory than the device has, so a launch first "
     "asks the driver how much it needs. A GPU's driver refuses such a launch by itself."},
    {mixes_small_and_huge_angles, pocl, all_versions, only_there,
     "In PoCL 3 to 7, one huge or infinite lane sends a whole vector through the argument "
     "reduction for huge numbers in sin, cos and tan, which is badly wrong for small ones. So "
     "the two kinds never share a call."},
    {has_slow_library_functions, pocl, all_versions, only_there,
     "Most of PoCL's library functions are slower than NumPy's, and with AVX-512 PoCL 3.1's pow "
     "and fmod of eight or more doubles are wrong. So the CPU style has functions of its own."},
    {rounds_lane_by_lane, pocl, all_versions, only_there,
     "PoCL's rint, floor, ceil and trunc go through a vector lane by lane, so Frit rounds by "
     "adding and subtracting a huge number."},
    {splits_vector_accesses, pocl, all_versions, everywhere,
     "PoCL's vload and vstore split a vector into halves again and again, which can narrow a "
     "whole loop to 16 bytes. So the CPU style accesses vectors through a packed struct."},
    {needs_aligned_halves, pocl, all_versions, everywhere,
     "PoCL's vload_half8 and vstore_half8 fault on an address that is not aligned, so the bits "
     "move as ushorts and are converted in private memory."},
    {ignores_prefetch, pocl, all_versions, everywhere,
     "PoCL ignores OpenCL's prefetch, so products on a CPU call the compiler's built-in one."},
    {takes_or_for_uniform, pocl, all_versions, everywhere,
     "PoCL 3.1 takes a branch on `a || b` to be the same for all work-items if `a` is, so the "
     "GPU style guards its steps with `|`."},
    {delays_local_loads, pocl, {.from = {3, 2}}, everywhere,
     "PoCL 7.1, unlike 3.1, gives a team's reduction the result of the next one, unless the "
     "result is loaded from local memory through a volatile pointer."},

    // NVIDIA
    {lacks_vendor_file, nvidia, all_versions, everywhere,
     "Containers often have NVIDIA's library without the vendor file that names it, so Frit "
     "loads the library itself if the loader lists no NVIDIA platform."},
    {builds_faster_on_threads, nvidia, all_versions, only_there,
     "NVIDIA's compiler takes up to a second for a kernel, three fifths of it in a front end that "
     "runs on several threads at once. So a plan's kernels are built on all cores. PoCL holds a "
     "global lock while it builds, and gains nothing from that."},
    {fails_signatures_without_parameters, nvidia, all_versions, only_there,
     "The compiler fails under -cl-kernel-arg-info if a kernel has no parameters. So the "
     "signatures come from a copy of the source in which such kernels have an unused one."},
    {ignores_line_directives, nvidia, all_versions, everywhere,
     "The compiler ignores #line, so Frit renumbers the messages in which the quoted line shows "
     "that."},
    {refuses_hopper_instructions, nvidia, all_versions, only_there,
     "The compiler writes PTX for sm_90 and refuses the instructions of sm_90a. So kernels have "
     "those in comments, and Frit amends the PTX and loads it again."},
    {underreports_local_memory, nvidia, all_versions, only_there,
     "The driver reports 48 KB of local memory on Hopper and allows far more. Products use up to "
     "192 KB, once a probe has launched with more than is reported."},
    {underreports_kernel_groups, nvidia, all_versions, only_there,
     "Driver 580 says that every kernel is limited to work-groups of 256, even one that requires "
     "1024 and runs with that. So Frit goes by the device's limit alone."},
    {keeps_svm_arguments, nvidia, all_versions, everywhere,
     "A parameter that has had shared virtual memory accepts nothing else afterwards, so the "
     "kernel is then replaced by a new one."},
    {crashes_after_held_migration, nvidia, all_versions, on_every_gpu,
     "Driver 580 can crash after a migration that a user event has held up. So once a user event "
     "has existed, the pool migrates new buffers on a second queue, and waits there."},
    {accepts_oversized_buffers, nvidia, all_versions, everywhere,
     "Driver 580 creates a buffer above its reported maximum, and loses the context when the "
     "buffer is used. So Frit enforces the maximum itself."},

    // Intel
    {reports_unbuilt_binary_as_built, intel, all_versions, only_there,
     "The CPU runtime of 2026 reports success for a binary that has not been built, and crashes "
     "if it is then asked about the kernels. Only an empty build log reveals that state."},
    {deadlocks_on_queue_release, intel, all_versions, on_every_cpu,
     "A thread of the CPU runtime of 2026 holds a command for a moment after its end, and waits "
     "for itself if that is the last reference to an out-of-order queue. So Frit keeps such a "
     "queue for two more seconds."},
    {seeks_libraries_in_current_folder, intel, all_versions, everywhere,
     "The CPU runtime of 2026 has empty entries in its RUNPATH, so it would run a file of the "
     "current folder that is named like a system library. Frit loads those libraries first."},

    // Oclgrind
    {replaces_loader, oclgrind, all_versions, everywhere,
     "The oclgrind command preloads its simulator in place of the loader, so discovery looks for "
     "that library first."},
    {claims_every_device_type, oclgrind, all_versions, everywhere,
     "The simulator says that it is both a CPU and a GPU, so only a CPU that is no GPU counts as "
     "the host's processor."},
    {cannot_run_own_optimisations, oclgrind, all_versions, only_there,
     "Oclgrind 21.10 cannot run the rotations that its optimiser produces, so Frit's kernels are "
     "built without optimisation."},

    // Mesa's rusticl
    {lacks_prefetch_of_halves, mesa, all_versions, everywhere,
     "Without cl_khr_fp16 there is no prefetch of a half, so products prefetch bytes."},
    {miscompiles_choice_of_bytes, mesa, all_versions, only_there,
     "Where a branch chooses between a constant and a byte that C has widened to an int, Mesa 25 "
     "narrows the constant to two bytes, and LLVM then crashes. So operations on bytes use vectors, "
     "whose ?: is no branch, and written kernels choose with an if, which widens nothing."},
    {crashes_on_calls_with_barriers, mesa, all_versions, everywhere,
     "Mesa 25 on llvmpipe crashes if a function reads its work-item's index and calls another that "
     "has a barrier. So translated CUDA functions with barriers are always inlined."},
    {has_inexact_fmod, mesa, all_versions, only_there,
     "In Mesa 25 on llvmpipe, fmod of doubles subtracts a rounded multiple of the divisor, which "
     "makes 1.0 // 0.1 ten. So Frit divides the significands as integers."},
    {rounds_huge_doubles_to_nan, mesa, all_versions, only_there,
     "In Mesa 25, vstore_half gives NaN for a double beyond the largest float. So a double that "
     "is too large for a half is first made infinite."},
    {hides_sub_groups, mesa, all_versions, wherever_it_shuffles,
     "The compiler declares the functions of sub-groups only under -cl-std=CL3.0. So Frit's kernels "
     "are built with that, and reductions and scans shuffle if the compiler says that they can. "
     "PoCL is left out, since its programs skip the header that declares them."},
    {runs_work_items_in_lanes, mesa, all_versions, only_there,
     "Mesa's CPU device, llvmpipe, gives each work-item one lane of a vector, as a GPU does, and "
     "takes minutes to compile time steps of the CPU style. So it gets the GPU style."},
    {ends_long_loops, mesa, {.fixed_in = DriverVersion{25, 0}}, only_there,
     "llvmpipe in Mesa 22.3, unlike 25.0, silently ends a loop after 65,535 turns. So Frit's arrays "
     "do not run on an older llvmpipe."},

    // Devices that lack a feature of float32
    {emulates_fma, any, all_versions, only_there,
     "Without CL_FP_FMA, fma is a long routine in software, so float32 products call mad.",
     CL_FP_FMA},
    {flushes_subnormals, any, all_versions, only_there,
     "Without CL_FP_DENORM, a float32 operation may take a subnormal number for zero. So the "
     "operations that round nothing, such as comparisons, work on the bits.",
     CL_FP_DENORM},

    // Several drivers
    {logs_progress, any, all_versions, everywhere,
     "NVIDIA's and Intel's compilers write remarks to the log of every program, so those lines "
     "do not count as warnings."},
    {caches_without_headers, any, all_versions, everywhere,
     "A driver's own cache may not notice a changed header, so a digest of the headers is among "
     "the options."},
    {splits_options_at_blanks, any, all_versions, everywhere,
     "Drivers split options at every blank, or differ in how they read quotes. So an include "
     "folder with such characters is passed as a link without them."},
    {allocates_at_first_use, any, all_versions, everywhere,
     "A driver may find a buffer's memory only at its first use, which could fail in the middle "
     "of a plan. So pools migrate each new buffer to the device at once."},
    {frees_memory_late, any, all_versions, everywhere,
     "A driver may free memory some time after the last command on it has ended, so a call that "
     "is refused memory is retried after short pauses."},
    {copies_during_enqueue, any, all_versions, everywhere,
     "A driver may copy host memory within the call that enqueues the copy, so a large copy "
     "releases the locks."},
    {runs_commands_in_set_status, any, all_versions, everywhere,
     "A driver may run the commands that waited for a user event on the thread that sets it, so "
     "that call releases the locks."},
    {blocks_in_queue_release, any, all_versions, everywhere,
     "A driver may block in the release of a queue that still has work, so the release is "
     "deferred until the work has ended."},
    {launches_slowly_when_timed, any, all_versions, everywhere,
     "Profiling can slow a queue's launches, so a queue gets a second, timed one only while a "
     "profile runs."},
    {calls_back_late, any, all_versions, on_every_gpu,
     "A GPU driver's callback can come 20 ms after its event has ended, so a wait polls the "
     "event."},
    {differs_on_layer_pitch, any, all_versions, everywhere,
     "Drivers differ in which pitch separates the layers of an array of one-dimensional images, "
     "so a copy checks the host memory for both."},
    {maps_own_storage, any, all_versions, everywhere,
     "A map may point into the memory object's own storage, so an array over the map keeps that "
     "object alive."},
    {crashes_at_exit, any, all_versions, everywhere,
     "A driver may crash if the process ends while its threads are working, so Frit waits for "
     "all queues at exit."},
    {compiles_large_groups_slowly, any, all_versions, on_every_cpu,
     "A CPU's driver offers very large work-groups and local memory, and takes minutes to "
     "compile a kernel that uses them. So VkFFT is told of smaller limits."},
});
// clang-format on

constexpr bool has_each_quirk_in_order() {
    for (std::size_t row = 0; row < table.size(); ++row) {
        if (table[row].quirk != static_cast<Quirk>(row)) return false;
    }
    return true;
}

static_assert(has_each_quirk_in_order());
static_assert(table.size() <= 64, "`Quirks` has one word");

}  // namespace
}  // namespace quirks

Vendor vendor_of(std::string_view platform_name) {
    if (platform_name.starts_with("Portable")) return Vendor::pocl;
    if (platform_name.starts_with("NVIDIA")) return Vendor::nvidia;
    if (platform_name.starts_with("Intel")) return Vendor::intel;
    if (platform_name == "rusticl") return Vendor::mesa;
    return platform_name == "Oclgrind" ? Vendor::oclgrind : Vendor::other;
}

std::optional<DriverVersion> DriverVersion::parse(std::string_view version) {
    const char* start = version.data();
    const char* end = start + version.size();
    DriverVersion found;
    const auto [next, error] = std::from_chars(start, end, found.release);
    if (error != std::errc() || found.release < 0) return std::nullopt;
    if (next != end && *next == '.') std::from_chars(next + 1, end, found.update);
    return found;
}

Driver Driver::of(const Device& device) {
    return {vendor_of(device.platform().name()),
            DriverVersion::parse(device.info(CL_DRIVER_VERSION).text()),
            device.is(CL_DEVICE_TYPE_CPU),
            device.info(CL_DEVICE_SINGLE_FP_CONFIG).as<cl_device_fp_config>(),
            device.has_extension("cl_khr_subgroup_shuffle") &&
                device.info(CL_DEVICE_VERSION).text().starts_with("OpenCL 3.")};
}

bool QuirkRow::applies_to(const Driver& driver) const {
    if ((driver.float32 & unless) != 0) return false;
    if (reach == Reach::everywhere) return true;
    if (reach == Reach::wherever_it_shuffles)
        return driver.vendor == vendor || (driver.shuffles && driver.vendor != Vendor::pocl);
    if (reach != Reach::only_there) return driver.is_cpu == (reach == Reach::on_every_cpu);
    if (vendor != Vendor::any && vendor != driver.vendor) return false;
    if (!driver.version) return true;
    return *driver.version >= versions.from &&
           !(versions.fixed_in && *driver.version >= *versions.fixed_in);
}

Quirks::Quirks(const Driver& driver) {
    for (const QuirkRow& row : quirks::table) {
        if (row.applies_to(driver)) bits_ |= std::uint64_t{1} << static_cast<int>(row.quirk);
    }
}

bool is_host_processor(const Device& device) {
    // See `Quirk::claims_every_device_type`.
    return device.is(CL_DEVICE_TYPE_CPU) && !device.is(CL_DEVICE_TYPE_GPU);
}

}  // namespace frit::cl

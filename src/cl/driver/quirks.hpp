#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "frit/cl/device.hpp"

// Every workaround for a driver has a row in the table in quirks.cpp, which gives its reason. Code
// that applies a workaround only to some devices asks `Quirks::has`, and never tests a driver's
// name. Code that applies one everywhere names its `Quirk` in a comment.
namespace frit::cl {

enum class Quirk : std::uint8_t {
    // PoCL: building
    compiles_again_for_binary,
    reads_builtin_header_slowly,
    crashes_on_damaged_cache,
    aborts_on_rebuilt_binary,
    compiles_kernel_body_thrice,
    unrolls_guards_slowly,
    copies_code_after_skipped_barrier,

    // PoCL: running
    aborts_on_excess_local_memory,
    mixes_small_and_huge_angles,
    has_slow_library_functions,
    rounds_lane_by_lane,
    splits_vector_accesses,
    needs_aligned_halves,
    ignores_prefetch,
    takes_or_for_uniform,
    delays_local_loads,

    // NVIDIA
    lacks_vendor_file,
    builds_faster_on_threads,
    fails_signatures_without_parameters,
    ignores_line_directives,
    refuses_hopper_instructions,
    underreports_local_memory,
    underreports_kernel_groups,
    keeps_svm_arguments,
    crashes_after_held_migration,
    accepts_oversized_buffers,

    // Intel
    reports_unbuilt_binary_as_built,
    deadlocks_on_queue_release,
    seeks_libraries_in_current_folder,

    // Oclgrind
    replaces_loader,
    claims_every_device_type,
    cannot_run_own_optimisations,

    // Mesa's rusticl
    lacks_prefetch_of_halves,
    miscompiles_choice_of_bytes,
    crashes_on_calls_with_barriers,
    has_inexact_fmod,
    rounds_huge_doubles_to_nan,
    hides_sub_groups,
    runs_work_items_in_lanes,
    ends_long_loops,

    // Devices that lack a feature of float32
    emulates_fma,
    flushes_subnormals,

    // Several drivers
    logs_progress,
    caches_without_headers,
    splits_options_at_blanks,
    allocates_at_first_use,
    frees_memory_late,
    copies_during_enqueue,
    runs_commands_in_set_status,
    blocks_in_queue_release,
    launches_slowly_when_timed,
    calls_back_late,
    differs_on_layer_pitch,
    maps_own_storage,
    crashes_at_exit,
    compiles_large_groups_slowly,
};

/// Who makes a driver. A row of the table has `any` for what several drivers do.
enum class Vendor : std::uint8_t { any, pocl, nvidia, intel, oclgrind, mesa, other };

Vendor vendor_of(std::string_view platform_name);

/// The first two numbers of a driver's version.
struct DriverVersion {
    /// Reads the numbers that `version` starts with, as in "3.1+debian" and "580.65.06".
    static std::optional<DriverVersion> parse(std::string_view version);
    auto operator<=>(const DriverVersion&) const = default;

    int release = 0;
    int update = 0;
};

/// What the table needs to know of a device.
struct Driver {
    static Driver of(const Device& device);

    Vendor vendor = Vendor::other;
    std::optional<DriverVersion> version;  ///< nothing if it cannot be read
    bool is_cpu = false;
    cl_device_fp_config float32 = CL_FP_FMA | CL_FP_DENORM;
    bool shuffles = false;  ///< within sub-groups, under OpenCL 3
};

struct QuirkRow {
    /// Only a version that is known to be free of the quirk is left out.
    struct Versions {
        DriverVersion from;
        std::optional<DriverVersion> fixed_in;
    };

    /// Where the workaround applies. It goes beyond the row's driver if it costs next to nothing,
    /// or if drivers that have not been tried may need it too.
    enum class Reach : std::uint8_t {
        only_there,
        on_every_cpu,
        on_every_gpu,
        wherever_it_shuffles,
        everywhere
    };

    /// A driver whose version cannot be read keeps the workaround.
    bool applies_to(const Driver& driver) const;

    Quirk quirk;
    Vendor vendor;
    Versions versions;
    Reach reach;
    std::string_view reason;
    /// A device that has this feature of float32 goes without the workaround.
    cl_device_fp_config unless = 0;
};

/// The workarounds that apply to one device.
class Quirks {
public:
    Quirks() = default;
    explicit Quirks(const Driver& driver);
    /// This queries the driver, so keep the result. A queue and a `codegen::Target` each have it.
    static Quirks of(const Device& device) { return Quirks(Driver::of(device)); }

    bool has(Quirk quirk) const { return (bits_ >> static_cast<int>(quirk) & 1) != 0; }
    /// One bit for each quirk, for the keys of caches.
    std::uint64_t bits() const { return bits_; }

private:
    std::uint64_t bits_ = 0;
};

/// Whether the device is the processor that the host runs on.
bool is_host_processor(const Device& device);

}  // namespace frit::cl

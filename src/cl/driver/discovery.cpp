#include "cl/driver/discovery.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "cl/driver/api.hpp"
#include "cl/driver/pocl_cache.hpp"
#include "cl/driver/quirks.hpp"
#include "frit/cl/device.hpp"
#include "os/libraries.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

using ListPlatforms = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);

std::string spare_cpu_driver;

void* find_symbol(const std::string& library, const char* symbol) {
    const auto loaded = os::Library::load(library);
    return loaded ? loaded->function(symbol) : nullptr;
}

void add_listed(void* entry, std::vector<Platform>& found) {
    const auto list = reinterpret_cast<ListPlatforms>(entry);
    cl_uint count = 0;
    if (!list || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
    std::vector<cl_platform_id> ids(count);
    if (list(count, ids.data(), nullptr) != CL_SUCCESS) return;
    for (cl_platform_id id : ids) {
        if (std::find(found.begin(), found.end(), Platform(id)) == found.end()) {
            found.emplace_back(id);
        }
    }
}

void add_driver(const std::string& library, std::vector<Platform>& found) {
    using Lookup = void* (*)(const char*);
    const auto lookup =
        reinterpret_cast<Lookup>(find_symbol(library, "clGetExtensionFunctionAddress"));
    if (lookup) add_listed(lookup("clIcdGetPlatformIDsKHR"), found);
}

void add_vendor_files(std::vector<Platform>& found) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    std::set<fs::path> files;
    const fs::path folder = setting("OCL_ICD_VENDORS").value_or("/etc/OpenCL/vendors");
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".icd") files.insert(entry.path());
    }
    for (const fs::path& path : files) {
        std::ifstream file(path);
        std::string line;
        if (std::getline(file, line)) add_driver(std::string(trim(line)), found);
    }
}

// See `Quirk::seeks_libraries_in_current_folder`. A library that is loaded is not sought again.
void add_spare_cpu_driver(std::vector<Platform>& found) {
    for (const char* needed : {"libdl.so.2", "libgcc_s.so.1", "libm.so.6", "libpthread.so.0",
                               "librt.so.1", "libz.so.1"}) {
        if (!os::Library::load(needed)) return;
    }
    add_driver(spare_cpu_driver, found);
}

// A driver that fails here must not take the others with it.
void keep_working(std::vector<Platform>& found) {
    std::erase_if(found, [](const Platform& platform) {
        try {
            platform.devices();  // listing the devices starts the driver
            return platform.version() < 120;
        } catch (const Error&) {
            return true;
        }
    });
}

std::vector<Platform> discover() {
    std::vector<Platform> found;
    if (const cl_icd_dispatch* sole = sole_library()) {
        add_listed(reinterpret_cast<void*>(sole->clGetPlatformIDs), found);
        keep_working(found);
        return found;
    }
    if (!os::opencl_library.exposes_drivers) return found;
    // See `Quirk::replaces_loader`.
    if (const auto simulator = os::Library::if_loaded("liboclgrind-rt.so")) {
        add_listed(simulator->function("clGetPlatformIDs"), found);
        return found;
    }
    if (void* loader = find_symbol(os::opencl_library.name, "clGetPlatformIDs")) {
        add_listed(loader, found);
    } else {
        add_vendor_files(found);
    }
    keep_working(found);
    const bool has_cpu = std::ranges::any_of(found, [](const Platform& platform) {
        return !platform.devices(CL_DEVICE_TYPE_CPU).empty();
    });
    if (!has_cpu && !spare_cpu_driver.empty()) add_spare_cpu_driver(found);
    // See `Quirk::lacks_vendor_file`.
    const bool has_nvidia = std::any_of(found.begin(), found.end(), [](const Platform& platform) {
        return vendor_of(platform.name()) == Vendor::nvidia;
    });
    if (!has_nvidia) add_driver("libnvidia-opencl.so.1", found);
    return found;
}

}  // namespace

void set_spare_cpu_driver(std::string library) { spare_cpu_driver = std::move(library); }

const std::vector<Platform>& platforms() {
    static const std::vector<Platform> found = [] {
        sole_library();  // a wrong one is refused before a folder is made for PoCL
        claim_drivers();
        std::vector<Platform> all;
        with_own_pocl_cache([&] { all = discover(); });
        return all;
    }();
    return found;
}

}  // namespace frit::cl

#include "shim.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace {

using Number = std::atomic<std::int64_t>;

/// What the device says of itself, and holds its users to. 0 leaves it as it is.
struct Traits {
    Number is_gpu, no_float64, is_1_2, driver_update, group_size, local_memory, argument_bytes;
    Number no_fma;             ///< a program that calls `fma` fails to build
    Number no_subnormals;      ///< kernels take them for zero
    Number kernel_group_size;  ///< the limit that each kernel reports, below the device's
    Number no_int64;
    Number memory;  ///< as on a GPU, a buffer takes its part at its first use
} traits;

struct Faults {
    Number calls;
    Number failing_call;  ///< counted from 1
    Number status;
    Number stalls;       ///< that call first sends SIGINT, and waits for this to be 0
    Number stays_lost;   ///< every later call fails too
    Number events_fail;  ///< they report `status` for their command
    Number events;       ///< references that are held
    Number bytes;        ///< of the buffers that have been used
    Number queues;       ///< retentions less releases
} faults;

struct Argument {
    std::size_t size = 0;
    cl_mem buffer = nullptr;
};

struct State {
    std::recursive_mutex mutex;
    std::string watched;
    std::map<cl_mem, bool> is_placed;
    std::map<cl_kernel, std::map<cl_uint, Argument>> arguments;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the driver's threads outlive statics
State& state = *new State;
cl_icd_dispatch real;

bool fails(const char* name) {
    const std::lock_guard lock(state.mutex);
    if (!std::strstr(name, state.watched.c_str())) return false;
    const std::int64_t call = ++faults.calls;
    const std::int64_t first = faults.failing_call;
    return first > 0 && (call == first || (call > first && faults.stays_lost));
}

cl_int failure() {
    if (faults.stalls) {
        kill(getpid(), SIGINT);
        for (int waited = 0; faults.stalls && waited < 10'000; ++waited) usleep(1000);
        faults.stalls = 0;
    }
    return static_cast<cl_int>(faults.status);
}

void CL_CALLBACK forget(cl_mem buffer, void* size) {
    const std::lock_guard lock(state.mutex);
    if (state.is_placed[buffer]) faults.bytes -= reinterpret_cast<std::intptr_t>(size);
    state.is_placed.erase(buffer);
}

bool place(cl_mem buffer) {
    const std::lock_guard lock(state.mutex);
    const auto known = state.is_placed.find(buffer);
    if (known == state.is_placed.end() || known->second) return true;
    std::int64_t size = 0;
    real.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
    if (traits.memory > 0 && faults.bytes + size > traits.memory) return false;
    faults.bytes += size;
    return known->second = true;
}

bool place(const cl_mem* buffers) { return place(*buffers); }

bool place(cl_kernel kernel) {
    const std::lock_guard lock(state.mutex);
    return std::ranges::all_of(state.arguments[kernel],
                               [](const auto& each) { return place(each.second.buffer); });
}

template <class Other>
bool place(Other /*no memory*/) {
    return true;
}

void count_event(cl_event* made) { faults.events += made && *made ? 1 : 0; }

template <class Other>
void count_event(Other /*no event*/) {}

/// An entry point that can fail, in front of the one that `table` had.
template <auto entry, class = std::remove_reference_t<decltype(real.*entry)>>
struct Faulty;

template <auto entry, class Result, class... Arguments>
struct Faulty<entry, Result(CL_API_CALL*)(Arguments...)> {
    static inline Result(CL_API_CALL* next)(Arguments...);
    static inline const char* name;

    static Result CL_API_CALL call(Arguments... arguments) {
        const bool is_command = std::strstr(name, "Enqueue");
        cl_int status = fails(name) ? failure() : CL_SUCCESS;
        if (status == CL_SUCCESS && is_command && !(place(arguments) && ...)) {
            status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        }
        if (status == CL_SUCCESS) {
            const Result result = next(arguments...);
            (count_event(arguments), ...);
            return result;
        }
        if constexpr (std::is_same_v<Result, cl_int>) {
            return status;
        } else {
            if (cl_int* out = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)))
                *out = status;
            return nullptr;
        }
    }

    static void install(cl_icd_dispatch& table, const char* own_name) {
        next = table.*entry;
        name = own_name;
        table.*entry = call;
    }
};

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* told) {
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) std::memcpy(out, value, size);
    if (told) *told = size;
    return CL_SUCCESS;
}

cl_int CL_API_CALL platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room,
                                 void* out, std::size_t* told) {
    constexpr std::string_view version = "OpenCL 1.2 shim";
    if (name == CL_PLATFORM_VERSION && traits.is_1_2) {
        return answer(version.data(), version.size() + 1, room, out, told);
    }
    return real.clGetPlatformInfo(platform, name, room, out, told);
}

cl_int CL_API_CALL device_info(cl_device_id device, cl_device_info name, std::size_t room,
                               void* out, std::size_t* told) {
    const auto number = [&](std::int64_t value) { return answer(&value, 8, room, out, told); };
    const auto words = [&](const std::string& all) {
        return answer(all.c_str(), all.size() + 1, room, out, told);
    };
    if (name == CL_DEVICE_TYPE && traits.is_gpu) return number(CL_DEVICE_TYPE_GPU);
    if (name == CL_DEVICE_DOUBLE_FP_CONFIG && traits.no_float64) return number(0);
    if (name == CL_DEVICE_EXTENSIONS && traits.no_float64)
        return words("cl_khr_byte_addressable_store");
    if (name == CL_DEVICE_SINGLE_FP_CONFIG) {
        std::int64_t all = 0;
        real.clGetDeviceInfo(device, name, sizeof all, &all, nullptr);
        return number(all & ~(traits.no_fma ? CL_FP_FMA : 0) &
                      ~(traits.no_subnormals ? CL_FP_DENORM : 0));
    }
    if (name == CL_DEVICE_PROFILE && traits.no_int64) return words("EMBEDDED_PROFILE");
    if (name == CL_DEVICE_VERSION && traits.is_1_2) return words("OpenCL 1.2 shim");
    if (name > CL_DEVICE_PRINTF_BUFFER_SIZE && traits.is_1_2) return CL_INVALID_VALUE;
    if (name == CL_DRIVER_VERSION && traits.driver_update) return words("a later one");
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && traits.group_size)
        return number(traits.group_size);
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && traits.local_memory) return number(traits.local_memory);
    if (name == CL_DEVICE_MAX_PARAMETER_SIZE && traits.argument_bytes) {
        return number(traits.argument_bytes);
    }
    return real.clGetDeviceInfo(device, name, room, out, told);
}

cl_int CL_API_CALL kernel_group_info(cl_kernel kernel, cl_device_id device,
                                     cl_kernel_work_group_info name, std::size_t room, void* out,
                                     std::size_t* told) {
    const std::int64_t limit = traits.kernel_group_size;
    if (name == CL_KERNEL_WORK_GROUP_SIZE && limit) return answer(&limit, 8, room, out, told);
    return real.clGetKernelWorkGroupInfo(kernel, device, name, room, out, told);
}

cl_int CL_API_CALL event_info(cl_event event, cl_event_info name, std::size_t room, void* out,
                              std::size_t* told) {
    const auto status = static_cast<cl_int>(faults.status);
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || !faults.events_fail) {
        return real.clGetEventInfo(event, name, room, out, told);
    }
    real.clWaitForEvents(1, &event);
    return answer(&status, sizeof status, room, out, told);
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, std::size_t size,
                                 void* host, cl_int* status) {
    cl_mem buffer = real.clCreateBuffer(context, flags, size, host, status);
    if (!buffer || flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) return buffer;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the callback's one word
    real.clSetMemObjectDestructorCallback(buffer, forget, reinterpret_cast<void*>(size));
    const std::lock_guard lock(state.mutex);
    state.is_placed[buffer] = false;
    return buffer;
}

cl_program CL_API_CALL create_program(cl_context context, cl_uint count, const char** texts,
                                      const std::size_t* sizes, cl_int* status) {
    std::string source;
    if (traits.no_float64) {
        source = "#undef cl_khr_fp64\n";
        for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
            source += std::string("#define double") + lanes + " this_device_has_no_float64\n";
        }
    }
    if (traits.no_fma) source += "#undef fma\n#define fma this_device_has_no_fma\n";
    for (cl_uint i = 0; i < count; ++i) {
        source.append(texts[i], sizes && sizes[i] ? sizes[i] : std::strlen(texts[i]));
    }
    const char* whole = source.c_str();
    return real.clCreateProgramWithSource(context, 1, &whole, nullptr, status);
}

cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, void(CL_CALLBACK* done)(cl_program, void*),
                                 void* data) {
    const std::string flushing = std::string("-cl-denorms-are-zero ") + (options ? options : "");
    return real.clBuildProgram(program, count, devices,
                               traits.no_subnormals ? flushing.c_str() : options, done, data);
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
    cl_kernel kernel = real.clCreateKernel(program, name, status);
    const std::lock_guard lock(state.mutex);
    state.arguments.erase(kernel);
    return kernel;
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                                const void* value) {
    Argument argument{value ? size : sizeof(void*)};
    if (value && size == sizeof(void*))
        std::memcpy(static_cast<void*>(&argument.buffer), value, size);
    const cl_int status = real.clSetKernelArg(kernel, index, size, value);
    const std::lock_guard lock(state.mutex);
    state.arguments[kernel][index] = argument;
    return status;
}

cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                          const std::size_t* offset, const std::size_t* global,
                          const std::size_t* local, cl_uint count, const cl_event* after,
                          cl_event* done) {
    const auto exceeds = [](std::int64_t used, std::int64_t most) {
        return most > 0 && used > most;
    };
    std::int64_t items = 1;
    for (cl_uint axis = 0; local && axis < rank; ++axis)
        items *= static_cast<std::int64_t>(local[axis]);
    if (exceeds(items, traits.group_size) || exceeds(items, traits.kernel_group_size))
        return CL_INVALID_WORK_GROUP_SIZE;
    std::int64_t bytes = 0;
    real.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, 8, &bytes, nullptr);
    if (exceeds(bytes, traits.local_memory)) return CL_OUT_OF_RESOURCES;
    bytes = 0;
    {
        const std::lock_guard lock(state.mutex);
        for (const auto& each : state.arguments[kernel])
            bytes += static_cast<std::int64_t>(each.second.size);
    }
    if (exceeds(bytes, traits.argument_bytes)) return CL_INVALID_KERNEL_ARGS;
    return real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, after,
                                       done);
}

cl_icd_dispatch* table_of_pocl() {
    void* loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (!loader) return nullptr;
    const auto list =
        reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(loader, "clGetPlatformIDs"));
    std::array<cl_platform_id, 16> platforms{};
    list(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
        if (!platform) break;
        auto* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
        std::array<char, 256> name{};
        table->clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
        if (std::strstr(name.data(), "Portable")) return table;
    }
    return nullptr;
}

void add_faults(cl_icd_dispatch& table) {
#define FAULTY(entry) Faulty<&cl_icd_dispatch::entry>::install(table, #entry)
    FAULTY(clCreateCommandQueue), FAULTY(clCreateBuffer), FAULTY(clGetMemObjectInfo);
    FAULTY(clCreateProgramWithSource), FAULTY(clCreateProgramWithBinary), FAULTY(clBuildProgram);
    FAULTY(clGetProgramInfo), FAULTY(clCreateKernel), FAULTY(clSetKernelArg);
    FAULTY(clEnqueueNDRangeKernel), FAULTY(clEnqueueReadBuffer), FAULTY(clEnqueueWriteBuffer);
    FAULTY(clEnqueueCopyBuffer), FAULTY(clEnqueueFillBuffer), FAULTY(clEnqueueMapBuffer);
    FAULTY(clEnqueueUnmapMemObject), FAULTY(clEnqueueMigrateMemObjects);
    FAULTY(clEnqueueMarkerWithWaitList), FAULTY(clEnqueueBarrierWithWaitList);
    FAULTY(clFlush), FAULTY(clFinish), FAULTY(clWaitForEvents), FAULTY(clGetEventInfo);
    FAULTY(clSetEventCallback), FAULTY(clCompileProgram), FAULTY(clLinkProgram);
    FAULTY(clCreateImage);
#undef FAULTY
}

Number& field_of(const char* name) {
#define FIELD(owner, field) {#field, &(owner).field}
    static const std::map<std::string, Number*> fields{
        FIELD(traits, is_gpu),         FIELD(traits, no_float64), FIELD(traits, is_1_2),
        FIELD(traits, driver_update),  FIELD(traits, group_size), FIELD(traits, local_memory),
        FIELD(traits, argument_bytes), FIELD(traits, memory),     FIELD(faults, calls),
        FIELD(faults, failing_call),   FIELD(faults, status),     FIELD(faults, stays_lost),
        FIELD(faults, events_fail),    FIELD(faults, events),     FIELD(faults, bytes),
        FIELD(faults, stalls),         FIELD(faults, queues),     FIELD(traits, kernel_group_size),
        FIELD(traits, no_int64),       FIELD(traits, no_fma),     FIELD(traits, no_subnormals)};
#undef FIELD
    return *fields.at(name);
}

}  // namespace

bool shim_install() {
    cl_icd_dispatch* table = table_of_pocl();
    if (!table) return false;
    if (real.clFlush) return true;
    const auto within_page = reinterpret_cast<std::uintptr_t>(table) % getpagesize();
    mprotect(reinterpret_cast<char*>(table) - within_page, within_page + sizeof *table,
             PROT_READ | PROT_WRITE);
    real = *table;
    table->clGetPlatformInfo = platform_info;
    table->clGetDeviceInfo = device_info;
    table->clGetKernelWorkGroupInfo = kernel_group_info;
    table->clGetEventInfo = event_info;
    table->clCreateBuffer = create_buffer;
    table->clCreateProgramWithSource = create_program;
    table->clBuildProgram = build_program;
    table->clCreateKernel = create_kernel;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
    table->clRetainEvent = [](cl_event event) {
        return ++faults.events, real.clRetainEvent(event);
    };
    table->clReleaseEvent = [](cl_event event) {
        return --faults.events, real.clReleaseEvent(event);
    };
    table->clReleaseCommandQueue = [](cl_command_queue queue) {
        return --faults.queues, real.clReleaseCommandQueue(queue);
    };
    table->clRetainCommandQueue = [](cl_command_queue queue) {
        return ++faults.queues, real.clRetainCommandQueue(queue);
    };
    add_faults(*table);
    // An older driver's table ends here.
    if (traits.is_1_2) {
        auto* newer = reinterpret_cast<char*>(&table->clCreateCommandQueueWithProperties);
        std::fill(newer, reinterpret_cast<char*>(table + 1), '\xff');
    }
    return true;
}

void shim_set(const char* name, std::int64_t value) { field_of(name) = value; }

std::int64_t shim_get(const char* name) { return field_of(name); }

void shim_watch(const char* part) {
    const std::lock_guard lock(state.mutex);
    state.watched = part;
}

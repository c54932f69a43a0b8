#include "cl/driver/error.hpp"

#include "support/text.hpp"

namespace frit::cl {
namespace {

std::string status_name(cl_int status) {
    for (const Status& known : statuses()) {
        if (known.code == status) return known.name;
    }
    return text("status {}", status);
}

}  // namespace

std::span<const Status> statuses() {
#define STATUS(name) {#name, CL_##name}
    static constexpr Status all[] = {
        STATUS(SUCCESS),
        STATUS(DEVICE_NOT_FOUND),
        STATUS(DEVICE_NOT_AVAILABLE),
        STATUS(COMPILER_NOT_AVAILABLE),
        STATUS(MEM_OBJECT_ALLOCATION_FAILURE),
        STATUS(OUT_OF_RESOURCES),
        STATUS(OUT_OF_HOST_MEMORY),
        STATUS(PROFILING_INFO_NOT_AVAILABLE),
        STATUS(MEM_COPY_OVERLAP),
        STATUS(IMAGE_FORMAT_MISMATCH),
        STATUS(IMAGE_FORMAT_NOT_SUPPORTED),
        STATUS(BUILD_PROGRAM_FAILURE),
        STATUS(MAP_FAILURE),
        STATUS(MISALIGNED_SUB_BUFFER_OFFSET),
        STATUS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        STATUS(COMPILE_PROGRAM_FAILURE),
        STATUS(LINKER_NOT_AVAILABLE),
        STATUS(LINK_PROGRAM_FAILURE),
        STATUS(DEVICE_PARTITION_FAILED),
        STATUS(KERNEL_ARG_INFO_NOT_AVAILABLE),
        STATUS(INVALID_VALUE),
        STATUS(INVALID_DEVICE_TYPE),
        STATUS(INVALID_PLATFORM),
        STATUS(INVALID_DEVICE),
        STATUS(INVALID_CONTEXT),
        STATUS(INVALID_QUEUE_PROPERTIES),
        STATUS(INVALID_COMMAND_QUEUE),
        STATUS(INVALID_HOST_PTR),
        STATUS(INVALID_MEM_OBJECT),
        STATUS(INVALID_IMAGE_FORMAT_DESCRIPTOR),
        STATUS(INVALID_IMAGE_SIZE),
        STATUS(INVALID_SAMPLER),
        STATUS(INVALID_BINARY),
        STATUS(INVALID_BUILD_OPTIONS),
        STATUS(INVALID_PROGRAM),
        STATUS(INVALID_PROGRAM_EXECUTABLE),
        STATUS(INVALID_KERNEL_NAME),
        STATUS(INVALID_KERNEL_DEFINITION),
        STATUS(INVALID_KERNEL),
        STATUS(INVALID_ARG_INDEX),
        STATUS(INVALID_ARG_VALUE),
        STATUS(INVALID_ARG_SIZE),
        STATUS(INVALID_KERNEL_ARGS),
        STATUS(INVALID_WORK_DIMENSION),
        STATUS(INVALID_WORK_GROUP_SIZE),
        STATUS(INVALID_WORK_ITEM_SIZE),
        STATUS(INVALID_GLOBAL_OFFSET),
        STATUS(INVALID_EVENT_WAIT_LIST),
        STATUS(INVALID_EVENT),
        STATUS(INVALID_OPERATION),
        STATUS(INVALID_GL_OBJECT),
        STATUS(INVALID_BUFFER_SIZE),
        STATUS(INVALID_MIP_LEVEL),
        STATUS(INVALID_GLOBAL_WORK_SIZE),
        STATUS(INVALID_PROPERTY),
        STATUS(INVALID_IMAGE_DESCRIPTOR),
        STATUS(INVALID_COMPILER_OPTIONS),
        STATUS(INVALID_LINKER_OPTIONS),
        STATUS(INVALID_DEVICE_PARTITION_COUNT),
        STATUS(INVALID_PIPE_SIZE),
        STATUS(INVALID_DEVICE_QUEUE),
        STATUS(INVALID_SPEC_ID),
        STATUS(MAX_SIZE_RESTRICTION_EXCEEDED),
        STATUS(PLATFORM_NOT_FOUND_KHR),
    };
#undef STATUS
    return all;
}

Error::Error(cl_int status, std::string_view routine, std::string_view detail)
    : Error(text("{} failed: {}{}{}", routine, status_name(status), detail.empty() ? "" : " - ",
                 detail),
            status, routine) {}

Error::Error(const std::string& message, cl_int status, std::string_view routine)
    : DeviceError(message), status_(status), routine_(routine) {}

bool Error::out_of_memory() const {
    return status_ == CL_MEM_OBJECT_ALLOCATION_FAILURE || status_ == CL_OUT_OF_RESOURCES ||
           status_ == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace frit::cl

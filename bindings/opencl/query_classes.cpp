#include "opencl/queries.hpp"

namespace frit::python {

// Extensions are given by number, since not all headers have them.
const std::vector<Constants>& query_classes() {
    using enum Form;
    // clang-format off
#define IS(name, ...) {#name, PREFIX(name), __VA_ARGS__}
    static const std::vector<Constants> all{
#define PREFIX(name) CL_PLATFORM_##name
        {"platform_info", {
            IS(PROFILE, text), IS(VERSION, text), IS(NAME, text), IS(VENDOR, text),
            IS(EXTENSIONS, text), IS(HOST_TIMER_RESOLUTION), IS(NUMERIC_VERSION),
            IS(EXTENSIONS_WITH_VERSION, name_versions),
        }},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_##name
        {"device_info", {
            IS(TYPE), IS(VENDOR_ID), IS(MAX_COMPUTE_UNITS), IS(MAX_WORK_ITEM_DIMENSIONS),
            IS(MAX_WORK_GROUP_SIZE), IS(MAX_WORK_ITEM_SIZES, numbers),
            IS(PREFERRED_VECTOR_WIDTH_CHAR), IS(PREFERRED_VECTOR_WIDTH_SHORT),
            IS(PREFERRED_VECTOR_WIDTH_INT), IS(PREFERRED_VECTOR_WIDTH_LONG),
            IS(PREFERRED_VECTOR_WIDTH_FLOAT), IS(PREFERRED_VECTOR_WIDTH_DOUBLE),
            IS(MAX_CLOCK_FREQUENCY), IS(ADDRESS_BITS), IS(MAX_READ_IMAGE_ARGS),
            IS(MAX_WRITE_IMAGE_ARGS), IS(MAX_MEM_ALLOC_SIZE), IS(IMAGE2D_MAX_WIDTH),
            IS(IMAGE2D_MAX_HEIGHT), IS(IMAGE3D_MAX_WIDTH), IS(IMAGE3D_MAX_HEIGHT),
            IS(IMAGE3D_MAX_DEPTH), IS(IMAGE_SUPPORT), IS(MAX_PARAMETER_SIZE), IS(MAX_SAMPLERS),
            IS(MEM_BASE_ADDR_ALIGN), IS(MIN_DATA_TYPE_ALIGN_SIZE), IS(SINGLE_FP_CONFIG),
            IS(GLOBAL_MEM_CACHE_TYPE), IS(GLOBAL_MEM_CACHELINE_SIZE), IS(GLOBAL_MEM_CACHE_SIZE),
            IS(GLOBAL_MEM_SIZE), IS(MAX_CONSTANT_BUFFER_SIZE), IS(MAX_CONSTANT_ARGS),
            IS(LOCAL_MEM_TYPE), IS(LOCAL_MEM_SIZE), IS(ERROR_CORRECTION_SUPPORT),
            IS(PROFILING_TIMER_RESOLUTION), IS(ENDIAN_LITTLE), IS(AVAILABLE),
            IS(COMPILER_AVAILABLE), IS(EXECUTION_CAPABILITIES), IS(QUEUE_PROPERTIES),
            IS(QUEUE_ON_HOST_PROPERTIES), IS(NAME, text), IS(VENDOR, text),
            {"DRIVER_VERSION", CL_DRIVER_VERSION, text}, IS(PROFILE, text), IS(VERSION, text),
            IS(EXTENSIONS, text), IS(PLATFORM, platform), IS(DOUBLE_FP_CONFIG),
            {"HALF_FP_CONFIG", 0x1033}, IS(PREFERRED_VECTOR_WIDTH_HALF), IS(HOST_UNIFIED_MEMORY),
            IS(NATIVE_VECTOR_WIDTH_CHAR), IS(NATIVE_VECTOR_WIDTH_SHORT),
            IS(NATIVE_VECTOR_WIDTH_INT), IS(NATIVE_VECTOR_WIDTH_LONG),
            IS(NATIVE_VECTOR_WIDTH_FLOAT), IS(NATIVE_VECTOR_WIDTH_DOUBLE),
            IS(NATIVE_VECTOR_WIDTH_HALF), IS(OPENCL_C_VERSION, text), IS(LINKER_AVAILABLE),
            IS(BUILT_IN_KERNELS, text), IS(IMAGE_MAX_BUFFER_SIZE), IS(IMAGE_MAX_ARRAY_SIZE),
            IS(PARENT_DEVICE, device), IS(PARTITION_MAX_SUB_DEVICES),
            IS(PARTITION_PROPERTIES, numbers), IS(PARTITION_AFFINITY_DOMAIN, numbers),
            IS(PARTITION_TYPE, numbers), IS(REFERENCE_COUNT), IS(PREFERRED_INTEROP_USER_SYNC),
            IS(PRINTF_BUFFER_SIZE), IS(MAX_READ_WRITE_IMAGE_ARGS), IS(MAX_GLOBAL_VARIABLE_SIZE),
            IS(QUEUE_ON_DEVICE_PROPERTIES), IS(QUEUE_ON_DEVICE_PREFERRED_SIZE),
            IS(QUEUE_ON_DEVICE_MAX_SIZE), IS(MAX_ON_DEVICE_QUEUES), IS(MAX_ON_DEVICE_EVENTS),
            IS(SVM_CAPABILITIES), IS(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE), IS(MAX_PIPE_ARGS),
            IS(PIPE_MAX_ACTIVE_RESERVATIONS), IS(PIPE_MAX_PACKET_SIZE),
            IS(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT), IS(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT),
            IS(PREFERRED_LOCAL_ATOMIC_ALIGNMENT), IS(IL_VERSION, text), IS(MAX_NUM_SUB_GROUPS),
            IS(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS), IS(NUMERIC_VERSION),
            IS(EXTENSIONS_WITH_VERSION, name_versions), IS(ILS_WITH_VERSION, name_versions),
            IS(BUILT_IN_KERNELS_WITH_VERSION, name_versions), IS(ATOMIC_MEMORY_CAPABILITIES),
            IS(ATOMIC_FENCE_CAPABILITIES), IS(NON_UNIFORM_WORK_GROUP_SUPPORT),
            IS(OPENCL_C_ALL_VERSIONS, name_versions), IS(PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            IS(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT), IS(GENERIC_ADDRESS_SPACE_SUPPORT),
            IS(OPENCL_C_FEATURES, name_versions), IS(DEVICE_ENQUEUE_CAPABILITIES), IS(PIPE_SUPPORT),
            {"COMPUTE_CAPABILITY_MAJOR_NV", 0x4000}, {"COMPUTE_CAPABILITY_MINOR_NV", 0x4001},
            {"REGISTERS_PER_BLOCK_NV", 0x4002}, {"WARP_SIZE_NV", 0x4003},
            {"GPU_OVERLAP_NV", 0x4004}, {"KERNEL_EXEC_TIMEOUT_NV", 0x4005},
            {"INTEGRATED_MEMORY_NV", 0x4006}, {"ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007},
            {"PCI_BUS_ID_NV", 0x4008}, {"PCI_SLOT_ID_NV", 0x4009}, {"PCI_DOMAIN_ID_NV", 0x400a},
            {"PREFERRED_WORK_GROUP_SIZE_AMD", 0x4030}, {"MAX_WORK_GROUP_SIZE_AMD", 0x4031},
            {"PREFERRED_CONSTANT_BUFFER_SIZE_AMD", 0x4033}, {"PCIE_ID_AMD", 0x4034},
            {"PROFILING_TIMER_OFFSET_AMD", 0x4036}, {"TOPOLOGY_AMD", 0x4037, topology},
            {"BOARD_NAME_AMD", 0x4038, text}, {"GLOBAL_FREE_MEMORY_AMD", 0x4039, numbers},
            {"SIMD_PER_COMPUTE_UNIT_AMD", 0x4040}, {"SIMD_WIDTH_AMD", 0x4041},
            {"SIMD_INSTRUCTION_WIDTH_AMD", 0x4042}, {"WAVEFRONT_WIDTH_AMD", 0x4043},
            {"GLOBAL_MEM_CHANNELS_AMD", 0x4044}, {"GLOBAL_MEM_CHANNEL_BANKS_AMD", 0x4045},
            {"GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", 0x4046},
            {"LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 0x4047}, {"LOCAL_MEM_BANKS_AMD", 0x4048},
            {"THREAD_TRACE_SUPPORTED_AMD", 0x4049}, {"GFXIP_MAJOR_AMD", 0x404a},
            {"GFXIP_MINOR_AMD", 0x404b}, {"AVAILABLE_ASYNC_QUEUES_AMD", 0x404c},
            {"ME_VERSION_INTEL", 0x407e}, {"EXT_MEM_PADDING_IN_BYTES_QCOM", 0x40a0},
            {"PAGE_SIZE_QCOM", 0x40a1}, {"SPIR_VERSIONS", 0x40e0, text},
            {"SIMULTANEOUS_INTEROPS_INTEL", 0x4104, small_numbers},
            {"NUM_SIMULTANEOUS_INTEROPS_INTEL", 0x4105},
        }},
#undef PREFIX
#define PREFIX(name) CL_CONTEXT_##name
        {"context_info", {
            IS(REFERENCE_COUNT), IS(DEVICES, devices), IS(PROPERTIES, context_properties),
            IS(NUM_DEVICES), IS(INTEROP_USER_SYNC),
        }},
#undef PREFIX
#define PREFIX(name) CL_QUEUE_##name
        {"command_queue_info", {
            IS(CONTEXT, context), IS(DEVICE, device), IS(REFERENCE_COUNT), IS(PROPERTIES),
            IS(PROPERTIES_ARRAY, numbers),
        }},
#undef PREFIX
#define PREFIX(name) CL_EVENT_##name
        {"event_info", {
            IS(COMMAND_QUEUE, queue), IS(COMMAND_TYPE), IS(REFERENCE_COUNT),
            IS(COMMAND_EXECUTION_STATUS, status), IS(CONTEXT, context),
        }},
#undef PREFIX
#define PREFIX(name) CL_PROFILING_COMMAND_##name
        {"profiling_info", {
            IS(QUEUED), IS(SUBMIT), IS(START), IS(END), IS(COMPLETE),
        }},
#undef PREFIX
#define PREFIX(name) CL_MEM_##name
        {"mem_info", {
            IS(TYPE), IS(FLAGS), IS(SIZE), IS(HOST_PTR, none), IS(MAP_COUNT), IS(REFERENCE_COUNT),
            IS(CONTEXT, context), IS(ASSOCIATED_MEMOBJECT, memory), IS(OFFSET),
            IS(USES_SVM_POINTER), IS(PROPERTIES, numbers),
        }},
#undef PREFIX
#define PREFIX(name) CL_IMAGE_##name
        {"image_info", {
            IS(FORMAT, image_format), IS(ELEMENT_SIZE), IS(ROW_PITCH), IS(SLICE_PITCH), IS(WIDTH),
            IS(HEIGHT), IS(DEPTH), IS(ARRAY_SIZE), IS(BUFFER, memory), IS(NUM_MIP_LEVELS),
            IS(NUM_SAMPLES),
        }},
#undef PREFIX
#define PREFIX(name) CL_PIPE_##name
        {"pipe_info", {
            IS(PACKET_SIZE), IS(MAX_PACKETS), IS(PROPERTIES, numbers),
        }},
#undef PREFIX
#define PREFIX(name) CL_SAMPLER_##name
        {"sampler_info", {
            IS(REFERENCE_COUNT), IS(CONTEXT, context), IS(NORMALIZED_COORDS), IS(ADDRESSING_MODE),
            IS(FILTER_MODE), IS(MIP_FILTER_MODE), {"MIP_FILTER_MODE_KHR", 0x1155},
            IS(LOD_MIN, real), {"LOD_MIN_KHR", 0x1156, real}, IS(LOD_MAX, real),
            {"LOD_MAX_KHR", 0x1157, real}, IS(PROPERTIES, numbers),
        }},
#undef PREFIX
#define PREFIX(name) CL_PROGRAM_##name
        {"program_info", {
            IS(REFERENCE_COUNT), IS(CONTEXT, context), IS(NUM_DEVICES), IS(DEVICES, devices),
            IS(SOURCE, text), IS(BINARY_SIZES, numbers), IS(BINARIES, none), IS(NUM_KERNELS),
            IS(KERNEL_NAMES, text), IS(IL, text), IS(SCOPE_GLOBAL_CTORS_PRESENT),
            IS(SCOPE_GLOBAL_DTORS_PRESENT),
        }},
#undef PREFIX
#define PREFIX(name) CL_PROGRAM_BUILD_##name
        {"program_build_info", {
            IS(STATUS, status), IS(OPTIONS, text), IS(LOG, text),
            {"BINARY_TYPE", CL_PROGRAM_BINARY_TYPE}, IS(GLOBAL_VARIABLE_TOTAL_SIZE),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_##name
        {"kernel_info", {
            IS(FUNCTION_NAME, text), IS(NUM_ARGS), IS(REFERENCE_COUNT), IS(CONTEXT, context),
            IS(PROGRAM, program), IS(ATTRIBUTES, text),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_ARG_##name
        {"kernel_arg_info", {
            IS(ADDRESS_QUALIFIER), IS(ACCESS_QUALIFIER), IS(TYPE_NAME, text), IS(TYPE_QUALIFIER),
            IS(NAME, text),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_##name
        {"kernel_work_group_info", {
            IS(WORK_GROUP_SIZE), IS(COMPILE_WORK_GROUP_SIZE, numbers), IS(LOCAL_MEM_SIZE),
            IS(PREFERRED_WORK_GROUP_SIZE_MULTIPLE), IS(PRIVATE_MEM_SIZE),
            IS(GLOBAL_WORK_SIZE, numbers),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_##name
        {"kernel_sub_group_info", {
            IS(LOCAL_SIZE_FOR_SUB_GROUP_COUNT, numbers), IS(MAX_NUM_SUB_GROUPS),
            IS(COMPILE_NUM_SUB_GROUPS), IS(MAX_SUB_GROUP_SIZE_FOR_NDRANGE),
            IS(SUB_GROUP_COUNT_FOR_NDRANGE),
        }},
#undef PREFIX
    };
#undef IS
    // clang-format on
    return all;
}

}  // namespace frit::python

#include "cl/driver/error.hpp"
#include "front.hpp"
#include "graph/dtype.hpp"
#include "opencl/queries.hpp"

namespace frit::python {
namespace {

std::vector<Constants> value_classes() {
    constexpr bool bit_field = true;
    // clang-format off
#define IS(name) {#name, PREFIX(name)}
    return {
#define PREFIX(name) CL_ADDRESS_##name
        {"addressing_mode", {
            IS(NONE), IS(CLAMP_TO_EDGE), IS(CLAMP), IS(REPEAT), IS(MIRRORED_REPEAT),
        }},
#undef PREFIX
#define PREFIX(name) CL_##name
        {"channel_order", {
            IS(R), IS(A), IS(RG), IS(RA), IS(RGB), IS(RGBA), IS(BGRA), IS(INTENSITY), IS(LUMINANCE),
            IS(ABGR), IS(ARGB), IS(Rx), IS(RGx), IS(RGBx), IS(DEPTH), IS(sRGB), IS(sRGBx),
            IS(sRGBA), IS(sBGRA),
        }},
#undef PREFIX
#define PREFIX(name) CL_##name
        {"channel_type", {
            IS(SNORM_INT8), IS(SNORM_INT16), IS(UNORM_INT8), IS(UNORM_INT16), IS(UNORM_SHORT_565),
            IS(UNORM_SHORT_555), IS(UNORM_INT_101010), IS(SIGNED_INT8), IS(SIGNED_INT16),
            IS(SIGNED_INT32), IS(UNSIGNED_INT8), IS(UNSIGNED_INT16), IS(UNSIGNED_INT32),
            IS(HALF_FLOAT), IS(FLOAT), IS(UNORM_INT_101010_2),
        }},
#undef PREFIX
#define PREFIX(name) CL_##name
        {"command_execution_status", {
            IS(COMPLETE), IS(RUNNING), IS(SUBMITTED), IS(QUEUED),
        }},
#undef PREFIX
#define PREFIX(name) CL_QUEUE_##name
        {"command_queue_properties", {
            IS(OUT_OF_ORDER_EXEC_MODE_ENABLE), IS(PROFILING_ENABLE), IS(ON_DEVICE),
            IS(ON_DEVICE_DEFAULT),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_COMMAND_##name
        {"command_type", {
            IS(NDRANGE_KERNEL), IS(TASK), IS(NATIVE_KERNEL), IS(READ_BUFFER), IS(WRITE_BUFFER),
            IS(COPY_BUFFER), IS(READ_IMAGE), IS(WRITE_IMAGE), IS(COPY_IMAGE),
            IS(COPY_IMAGE_TO_BUFFER), IS(COPY_BUFFER_TO_IMAGE), IS(MAP_BUFFER), IS(MAP_IMAGE),
            IS(UNMAP_MEM_OBJECT), IS(MARKER), IS(ACQUIRE_GL_OBJECTS), IS(RELEASE_GL_OBJECTS),
            IS(READ_BUFFER_RECT), IS(WRITE_BUFFER_RECT), IS(COPY_BUFFER_RECT), IS(USER),
            IS(BARRIER), IS(MIGRATE_MEM_OBJECTS), IS(FILL_BUFFER), IS(FILL_IMAGE), IS(SVM_FREE),
            IS(SVM_MEMCPY), IS(SVM_MEMFILL), IS(SVM_MAP), IS(SVM_UNMAP), IS(SVM_MIGRATE_MEM),
        }},
#undef PREFIX
#define PREFIX(name) CL_CONTEXT_##name
        {"context_properties", {
            IS(PLATFORM),
        }},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_AFFINITY_DOMAIN_##name
        {"device_affinity_domain", {
            IS(NUMA), IS(L4_CACHE), IS(L3_CACHE), IS(L2_CACHE), IS(L1_CACHE),
            IS(NEXT_PARTITIONABLE),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_ATOMIC_##name
        {"device_atomic_capabilities", {
            IS(ORDER_RELAXED), IS(ORDER_ACQ_REL), IS(ORDER_SEQ_CST), IS(SCOPE_WORK_ITEM),
            IS(SCOPE_WORK_GROUP), IS(SCOPE_DEVICE), IS(SCOPE_ALL_DEVICES),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_QUEUE_##name
        {"device_device_enqueue_capabilities", {
            IS(SUPPORTED), IS(REPLACEABLE_DEFAULT),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_EXEC_##name
        {"device_exec_capabilities", {
            IS(KERNEL), IS(NATIVE_KERNEL),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_FP_##name
        {"device_fp_config", {
            IS(DENORM), IS(INF_NAN), IS(ROUND_TO_NEAREST), IS(ROUND_TO_ZERO), IS(ROUND_TO_INF),
            IS(FMA), IS(SOFT_FLOAT), IS(CORRECTLY_ROUNDED_DIVIDE_SQRT),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_##name
        {"device_local_mem_type", {
            IS(LOCAL), IS(GLOBAL),
        }},
#undef PREFIX
#define PREFIX(name) CL_##name
        {"device_mem_cache_type", {
            IS(NONE), IS(READ_ONLY_CACHE), IS(READ_WRITE_CACHE),
        }},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_PARTITION_##name
        {"device_partition_property", {
            IS(BY_COUNTS_LIST_END), IS(EQUALLY), IS(BY_COUNTS), IS(BY_AFFINITY_DOMAIN),
        }},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_SVM_##name
        {"device_svm_capabilities", {
            IS(COARSE_GRAIN_BUFFER), IS(FINE_GRAIN_BUFFER), IS(FINE_GRAIN_SYSTEM), IS(ATOMICS),
        }, bit_field},
        {"device_topology_type_amd", {{"PCIE", 0x1}}},
#undef PREFIX
#define PREFIX(name) CL_DEVICE_TYPE_##name
        {"device_type", {
            IS(DEFAULT), IS(CPU), IS(GPU), IS(ACCELERATOR), IS(CUSTOM), IS(ALL),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_FILTER_##name
        {"filter_mode", {
            IS(NEAREST), IS(LINEAR),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_ARG_ACCESS_##name
        {"kernel_arg_access_qualifier", {
            IS(READ_ONLY), IS(WRITE_ONLY), IS(READ_WRITE), IS(NONE),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_ARG_ADDRESS_##name
        {"kernel_arg_address_qualifier", {
            IS(GLOBAL), IS(LOCAL), IS(CONSTANT), IS(PRIVATE),
        }},
#undef PREFIX
#define PREFIX(name) CL_KERNEL_ARG_TYPE_##name
        {"kernel_arg_type_qualifier", {
            IS(NONE), IS(CONST), IS(RESTRICT), IS(VOLATILE), IS(PIPE),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_KHRONOS_VENDOR_ID_##name
        {"khronos_vendor_id", {
            IS(CODEPLAY),
        }},
#undef PREFIX
#define PREFIX(name) CL_MAP_##name
        {"map_flags", {
            IS(READ), IS(WRITE), IS(WRITE_INVALIDATE_REGION),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_MEM_##name
        {"mem_flags", {
            IS(READ_WRITE), IS(WRITE_ONLY), IS(READ_ONLY), IS(USE_HOST_PTR), IS(ALLOC_HOST_PTR),
            IS(COPY_HOST_PTR), IS(HOST_WRITE_ONLY), IS(HOST_READ_ONLY), IS(HOST_NO_ACCESS),
            IS(KERNEL_READ_AND_WRITE),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_MIGRATE_MEM_OBJECT_##name
        {"mem_migration_flags", {
            IS(HOST), IS(CONTENT_UNDEFINED),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_MEM_OBJECT_##name
        {"mem_object_type", {
            IS(BUFFER), IS(IMAGE2D), IS(IMAGE3D), IS(IMAGE2D_ARRAY), IS(IMAGE1D), IS(IMAGE1D_ARRAY),
            IS(IMAGE1D_BUFFER), IS(PIPE),
        }},
#undef PREFIX
#define PREFIX(name) CL_PIPE_##name
        {"pipe_properties", {
            IS(PACKET_SIZE), IS(MAX_PACKETS),
        }},
#undef PREFIX
#define PREFIX(name) CL_PROGRAM_BINARY_TYPE_##name
        {"program_binary_type", {
            IS(NONE), IS(COMPILED_OBJECT), IS(LIBRARY), IS(EXECUTABLE),
        }},
#undef PREFIX
#define PREFIX(name) CL_QUEUE_##name
        {"queue_properties", {
            IS(PROPERTIES), IS(SIZE), IS(DEVICE_DEFAULT),
        }},
#undef PREFIX
#define PREFIX(name) CL_SAMPLER_##name
        {"sampler_properties", {
            IS(NORMALIZED_COORDS), IS(ADDRESSING_MODE), IS(FILTER_MODE),
        }},
#undef PREFIX
#define PREFIX(name) CL_MEM_##name
        {"svm_mem_flags", {
            IS(READ_WRITE), IS(WRITE_ONLY), IS(READ_ONLY), IS(SVM_FINE_GRAIN_BUFFER),
            IS(SVM_ATOMICS),
        }, bit_field},
#undef PREFIX
#define PREFIX(name) CL_VERSION_##name
        {"version_bits", {
            IS(MAJOR_BITS), IS(MINOR_BITS), IS(PATCH_BITS), IS(MAJOR_MASK), IS(MINOR_MASK),
            IS(PATCH_MASK),
        }},
#undef PREFIX
    };
#undef IS
    // clang-format on
}

}  // namespace

void bind_constants(nb::module_& module) {
    const auto define = [&](const Constants& each) {
        nb::dict members;
        for (const Constant& constant : each.members) members[constant.name] = constant.value;
        module.attr(each.name) = front::constant_class(each.name, members, each.is_bit_field);
    };
    for (const Constants& each : query_classes()) define(each);
    for (const Constants& each : value_classes()) define(each);
    Constants codes{"status_code"};
    for (const cl::Status& status : cl::statuses())
        codes.members.push_back({status.name, status.code});
    define(codes);

    nb::dict c_names;
    for (const graph::DTypeInfo& dtype : graph::dtypes) {
        if (dtype.name != "bfloat16") c_names[dtype.name.data()] = dtype.memory_type.data();
    }
    module.attr("_c_names") = c_names;
}

}  // namespace frit::python

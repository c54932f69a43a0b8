#include "cupy/options.hpp"

#include "cupy/tokens.hpp"

namespace frit::cupy {

std::string build_options(const std::vector<std::string>& given, const cl::Device& device,
                          bool is_translated) {
    const auto single = device.info(CL_DEVICE_SINGLE_FP_CONFIG).as<cl_device_fp_config>();
    const bool can_round = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    std::string all = can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    constexpr std::string_view long_define = "--define-macro=";
    bool is_value = false;
    for (const std::string& option : given) {
        if (is_translated && !option.starts_with("-cl-")) continue;
        if (option.starts_with(long_define)) all += " -D" + option.substr(long_define.size());
        if (is_value || is_among(option.substr(0, 2), "-D -I") || option.starts_with("-cl-")) {
            all += " " + option;
        }
        is_value = is_among(option, "-D -I");
    }
    return all;
}

}  // namespace frit::cupy

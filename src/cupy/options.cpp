#include "cupy/options.hpp"

#include "cl/building/raw_program.hpp"
#include "cuda/language/tokens.hpp"
#include "support/text.hpp"

namespace frit::cupy {
namespace {

// One string may hold several options, and two may hold one.
bool has_option(const std::vector<std::string>& given, std::string_view name,
                std::string_view value = "") {
    const std::string all = " " + join(given, " ");
    for (const char* start : {" -", " --"}) {
        for (const char sign : {'=', ' '}) {
            if (all.find(text("{}{}{}{}", start, name, sign, value)) != std::string::npos)
                return true;
        }
    }
    return false;
}

}  // namespace

std::string pragmas_for(const std::vector<std::string>& given) {
    return has_option(given, "fmad", "false") ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "";
}

std::string build_options(const std::vector<std::string>& given, const cl::Device& device,
                          bool is_translated) {
    if (has_option(given, "include") || has_option(given, "pre-include"))
        cuda::refuse("options", 1, "a header that `--pre-include` names");
    std::string all = cl::rounding_option(device);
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

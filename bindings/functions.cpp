#include "functions.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "array/shapes.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

class Parameters {
public:
    explicit Parameters(std::string_view list) {
        defaults_.fill(Py_None);
        bool keywords_only = false;
        while (!list.empty()) {
            const std::size_t comma = std::min(list.find(','), list.size());
            const std::string_view word = trim(list.substr(0, comma));
            list.remove_prefix(std::min(comma + 1, list.size()));
            keywords_only = keywords_only || word == "*";
            if (word == "*") continue;
            names_.emplace_back(word.substr(0, word.find_first_of("?.=")));
            if (names_.back() == word) required_ = names_.size();
            if (word.ends_with("=True")) defaults_[names_.size() - 1] = Py_True;
            if (!keywords_only) positional_ = names_.size();
            gathers_ = gathers_ || word.ends_with("...");
        }
    }

    /// `gathered` keeps alive the tuple of the remaining positions.
    Arguments match(const nb::args& args, const nb::kwargs& kwargs, nb::object& gathered) const {
        Arguments matched;
        const std::size_t given = args.size();
        for (std::size_t i = 0; i < std::min(given, positional_); ++i) matched[i] = args[i];
        if (given > positional_) {
            if (!gathers_) throw Unsupported();
            gathered = args.attr("__getitem__")(nb::slice(positional_ - 1, given));
            matched[positional_ - 1] = gathered;
        }
        for (const auto& [key, value] : kwargs) {
            const auto found =
                std::find(names_.begin(), names_.end(), nb::borrow<nb::str>(key).c_str());
            if (found == names_.end() || matched[found - names_.begin()]) throw Unsupported();
            matched[found - names_.begin()] = value;
        }
        for (std::size_t i = 0; i < matched.size(); ++i) {
            if (!matched[i] && i < required_) throw Unsupported();
            if (!matched[i]) matched[i] = defaults_[i];
        }
        return matched;
    }

private:
    std::vector<std::string> names_;
    Arguments defaults_;
    std::size_t required_ = 0;
    std::size_t positional_ = 0;
    bool gathers_ = false;
};

nb::object call(const char* name, bool is_method, const Parameters& parameters,
                const Functions::Body& body, const nb::args& args, const nb::kwargs& kwargs) {
    try {
        nb::object gathered;
        return body(parameters.match(args, kwargs, gathered));
    } catch (const Unsupported&) {
        if (!is_method) return fall_back(name, numpy().attr(name), args, kwargs);
        return nb::module_::import_("frit._fallback").attr("method")(name)(*args, **kwargs);
    }
}

}  // namespace

void Functions::function(const char* name, std::string_view parameters, const Body& body) const {
    nb::cpp_function_def(
        [name, body, parsed = Parameters(parameters)](const nb::args& args,
                                                      const nb::kwargs& kwargs) {
            return call(name, false, parsed, body, args, kwargs);
        },
        nb::scope(module_), nb::name(name));
}

void Functions::method(const char* name, std::string_view parameters, const Body& body) const {
    const nb::object function = nb::cpp_function(
        [name, body, parsed = Parameters(parameters)](const nb::args& args,
                                                      const nb::kwargs& kwargs) {
            return call(name, true, parsed, body, args, kwargs);
        },
        nb::name(name));
    array_type_.attr(name) = nb::steal(PyInstanceMethod_New(function.ptr()));
}

void Functions::both(const char* name, std::string_view parameters, const Body& body) const {
    function(name, parameters, body);
    method(name, parameters, body);
}

Dims to_order(nb::handle order, const NDArray& array, char otherwise) {
    if (!order.is_none() && !nb::isinstance<nb::str>(order)) throw Unsupported();
    std::string letter =
        order.is_none() ? std::string(1, otherwise) : nb::borrow<nb::str>(order).c_str();
    Dims reversed = array::fortran_order(array.rank());
    const bool is_c = array.layout().is_contiguous();
    if (letter == "A") {
        letter = !is_c && permute(array.layout(), reversed).is_contiguous() ? "F" : "C";
    }
    if (letter == "C" || (letter == "K" && is_c)) return array::c_order(array.rank());
    if (letter == "F") return reversed;
    if (letter == "K") return array::memory_order(array.layout());
    throw Unsupported();
}

}  // namespace frit::python

#include "functions.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "array/core/promotion.hpp"
#include "array/core/shapes.hpp"
#include "array/elementwise.hpp"
#include "array/host.hpp"
#include "array/writes.hpp"
#include "ndarray/function.hpp"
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
            if (const std::size_t sign = word.find('='); sign != std::string_view::npos) {
                const std::string value(word.substr(sign + 1));
                // Small integers last as long as the interpreter.
                defaults_[names_.size() - 1] =
                    value == "True" ? Py_True : nb::int_(std::stoi(value)).ptr();
            }
            if (names_.back() == "out") out_ = names_.size() - 1;
            if (!keywords_only) positional_ = names_.size();
            gathers_ = gathers_ || word.ends_with("...");
        }
    }

    /// `gathered` keeps alive the tuple of the remaining positions.
    Arguments match(const Call& call, nb::object& gathered) const {
        Arguments matched;
        const std::size_t given = call.positions().size();
        for (std::size_t i = 0; i < std::min(given, positional_); ++i) matched[i] = call.values[i];
        if (given > positional_) {
            if (!gathers_) throw Unsupported();
            nb::list rest;
            for (const nb::handle each : call.positions().subspan(positional_ - 1))
                rest.append(each);
            matched[positional_ - 1] = gathered = nb::tuple(rest);
        }
        for (std::size_t place = given; place < call.values.size(); ++place) {
            if (call.name_at(place) == "device") continue;
            const auto found = std::find(names_.begin(), names_.end(), call.name_at(place));
            if (found == names_.end() || matched[found - names_.begin()]) throw Unsupported();
            matched[found - names_.begin()] = call.values[place];
        }
        for (std::size_t i = 0; i < matched.size(); ++i) {
            if (!matched[i] && i < required_) throw Unsupported();
            if (!matched[i]) matched[i] = defaults_[i];
        }
        if (out_ && PyTuple_Check(matched[out_].ptr()) && nb::len(matched[out_]) == 1) {
            matched[out_] = PyTuple_GET_ITEM(matched[out_].ptr(), 0);
        }
        return matched;
    }

    nb::handle out_among(const Arguments& matched) const { return out_ ? matched[out_] : Py_None; }
    std::size_t out_position() const { return out_ && out_ < positional_ ? out_ : SIZE_MAX; }

private:
    std::vector<std::string> names_;
    Arguments defaults_;
    std::size_t required_ = 0;
    std::size_t positional_ = 0;
    std::size_t out_ = 0;  ///< never the first, so 0 for none
    bool gathers_ = false;
};

void write_to(const std::string& name, const NDArray& out, const NDArray& result) {
    if (result.shape() != out.shape()) {
        throw ValueError(text("{}: an output of shape {} cannot hold a result of shape {}", name,
                              to_text(out.shape()), to_text(result.shape())));
    }
    if (!array::can_cast_within_kind(result.dtype(), out.dtype())) {
        throw TypeError(
            text("{}: cannot cast the output from {} to {} with casting rule 'same_kind'", name,
                 graph::name_of(result.dtype()), graph::name_of(out.dtype())));
    }
    array::assign(out, result);
}

nb::object run(const std::string& name, const Parameters& parameters, const Functions::Body& body,
               const Call& call) {
    nb::object gathered;
    const Arguments matched = parameters.match(call, gathered);
    const nb::handle out = parameters.out_among(matched);
    if (!out.is_none() && (!array_object(out) || array_object(out)->is_scalar)) throw Unsupported();
    nb::object result = body(matched);
    if (out.is_none()) return result;
    write_to(name, *array_in(out), to_array(result));
    return nb::borrow(out);
}

nb::object numpys_routine(std::string_view path) {
    nb::object found = nb::borrow(numpy());
    for (std::size_t start = 0, end = 0; start < path.size(); start = end + 1) {
        end = std::min(path.find('.', start), path.size());
        found = found.attr(nb::str(path.data() + start, end - start));
    }
    return found;
}

DType dtype_of_fold(graph::Op op, DType own, std::optional<DType> asked, nb::handle out) {
    if (asked || !array_in(out)) return asked.value_or(array::fold_dtype(op, own));
    const DType common = array::promote(own, array_in(out)->dtype());
    return op == "add" || op == "multiply" ? common : array::fold_dtype(op, common);
}

NDArray cast_for(const NDArray& result, nb::handle out) {
    return array_in(out) ? array::as_dtype(result, array_in(out)->dtype()) : result;
}

}  // namespace

nb::object Functions::make(const std::string& name, std::string_view parameters, const Body& body) {
    const Parameters parsed(parameters);
    // The front's function that calls a private one falls back in its place.
    Routine routine(name, name.starts_with('_') ? nb::object() : numpys_routine(name),
                    [=](const Call& call) { return run(name, parsed, body, call); });
    routine.first_output = std::min(routine.first_output, parsed.out_position());
    return make_function(std::move(routine));
}

void Functions::function(const std::string& name, std::string_view parameters,
                         const Body& body) const {
    module_.attr(name.c_str()) = make(name, parameters, body);
}

void Functions::method(const std::string& name, std::string_view parameters,
                       const Body& body) const {
    array_type_.attr(name.c_str()) = make("ndarray." + name, parameters, body);
}

void Functions::both(const std::string& name, std::string_view parameters, const Body& body) const {
    function(name, parameters, body);
    if (nb::hasattr(numpy().attr("ndarray"), name.c_str())) method(name, parameters, body);
}

NDArray to_mask(nb::handle where) {
    NDArray mask = to_array(where, array_object(where) || nb::hasattr(where, "dtype")
                                       ? std::nullopt
                                       : std::optional(DType::bool_));
    if (mask.dtype() == DType::bool_) return mask;
    throw TypeError(text("`where` must be of bool, not of {}", graph::name_of(mask.dtype())));
}

array::Fold to_fold(nb::handle axis, nb::handle dtype, nb::handle keepdims, nb::handle where) {
    if (nb::isinstance<nb::list>(axis))
        throw TypeError("axis: give an integer or a tuple, not a list");
    return {{to_optional_dims(axis), is_true(keepdims), to_dtype(dtype)},
            std::nullopt,
            where.is_none() || where.is(Py_True) ? std::nullopt : std::optional(to_mask(where))};
}

NDArray reduce_for(graph::Op op, const NDArray& array, array::Fold how, nb::handle initial,
                   nb::handle out) {
    if (how.where && !initial.is_none() && !array::regroups(op)) throw Unsupported();
    how.dtype = dtype_of_fold(op, array.dtype(), how.dtype, out);
    if (!initial.is_none()) how.initial = to_array(initial, how.dtype);
    return cast_for(array::reduce(op, array, how), out);
}

NDArray accumulate_for(graph::Op op, const NDArray& array, int axis, nb::handle dtype,
                       nb::handle out) {
    const DType folded_in = dtype_of_fold(op, array.dtype(), to_dtype(dtype), out);
    return cast_for(array::accumulate(op, array, axis, folded_in), out);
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

#include "numpy/einsum.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <vector>

#include "array/algebra.hpp"
#include "array/core/promotion.hpp"
#include "numpy/products.hpp"
#include "numpy/reductions.hpp"

namespace frit::array {
namespace {

using std::int64_t;

// A letter's code, or for an axis of the ellipsis its place from the end, which is negative.
using Label = int;
using Labels = std::vector<Label>;

constexpr std::string_view ellipsis = "...";

struct Term {
    NDArray array;
    Labels labels;  ///< each once
};

bool has(const Labels& labels, Label label) {
    return std::find(labels.begin(), labels.end(), label) != labels.end();
}

// The view with an axis for each of `wanted`, of extent 1 where `labels` lack it. The axes of a
// label that repeats become their diagonal.
NDArray arranged(const NDArray& array, const Labels& labels, const Labels& wanted) {
    Layout layout{.offset = array.layout().offset};
    for (const Label label : wanted) {
        layout.shape.push_back(1);
        layout.strides.push_back(0);
        for (int axis = 0; axis < array.rank(); ++axis) {
            if (labels[axis] != label) continue;
            layout.shape.back() = array.shape()[axis];
            layout.strides.back() += array.layout().strides[axis];
        }
    }
    return array.view(std::move(layout));
}

class Einsum {
public:
    Einsum(std::string_view subscripts, std::span<const NDArray> operands) : whole_(subscripts) {
        std::erase(whole_, ' ');
        const std::size_t arrow = whole_.find("->");
        std::string_view inputs = std::string_view(whole_).substr(0, arrow);
        if (std::count(inputs.begin(), inputs.end(), ',') + 1 != std::ssize(operands)) {
            refuse(text("it is not for {} operands", operands.size()));
        }
        for (const NDArray& operand : operands) {
            const std::size_t comma = std::min(inputs.find(','), inputs.size());
            add_term(inputs.substr(0, comma), operand);
            inputs.remove_prefix(std::min(comma + 1, inputs.size()));
        }
        if (arrow != std::string::npos) {
            read_output(std::string_view(whole_).substr(arrow + 2));
            return;
        }
        for (const auto& [label, count] : counts_) {
            if (label < 0 || count == 1) output_.push_back(label);
        }
    }

    NDArray compute() {
        const Labels wanted = output_;
        if (terms_.size() > 1 && follows_numpys_order(terms_[0].array))
            output_ = output_as_it_lies();
        for (std::size_t i = 0; i < terms_.size(); ++i) sum_own_labels(i);
        while (terms_.size() > 1) multiply_best_pair();
        NDArray result = arranged(as_dtype(terms_[0].array, dtype_), terms_[0].labels, wanted);
        return std::move(result).as_result();
    }

private:
    [[noreturn]] void refuse(const std::string& why) const {
        throw ValueError(text("einsum '{}': {}", whole_, why));
    }

    // An ellipsis stands for `unnamed` axes.
    Labels read_labels(std::string_view part, int unnamed) const {
        Labels labels;
        for (std::size_t at = 0, dots = part.find(ellipsis); at < part.size(); ++at) {
            if (at == dots) {
                for (int place = -unnamed; place < 0; ++place) labels.push_back(place);
                at += ellipsis.size() - 1;
            } else if (std::isalpha(static_cast<unsigned char>(part[at]))) {
                labels.push_back(part[at]);
            } else {
                refuse(text("'{}' is no letter and no part of one ellipsis", part[at]));
            }
        }
        return labels;
    }

    void add_term(std::string_view part, const NDArray& array) {
        const Labels labels =
            read_labels(part, array.rank() - static_cast<int>(read_labels(part, 0).size()));
        if (std::ssize(labels) != array.rank()) {
            refuse(text("'{}' does not fit the shape {}", part, to_text(array.shape())));
        }
        std::map<Label, int64_t> own;
        Labels distinct;
        for (int axis = 0; axis < array.rank(); ++axis) {
            const Label label = labels[axis];
            const int64_t extent = array.shape()[axis];
            int64_t& common = extents_.emplace(label, extent).first->second;
            if (common == 1) common = extent;
            if (own.emplace(label, extent).first->second != extent ||
                (extent != 1 && extent != common)) {
                refuse(text("axis {} of the shape {} does not match the others of its label", axis,
                            to_text(array.shape())));
            }
            ++counts_[label];
            if (!has(distinct, label)) distinct.push_back(label);
        }
        dtype_ = terms_.empty() ? array.dtype() : promote(dtype_, array.dtype());
        terms_.push_back({arranged(array, labels, distinct), distinct});
    }

    void read_output(std::string_view part) {
        const int unnamed = counts_.empty() ? 0 : std::max(-counts_.begin()->first, 0);
        if (unnamed > 0 && part.find(ellipsis) == std::string_view::npos)
            refuse("the output needs an ellipsis");
        for (const Label label : read_labels(part, unnamed)) {
            if (has(output_, label) || !counts_.contains(label)) {
                refuse(text("the output's '{}' repeats, or is in no operand",
                            static_cast<char>(label)));
            }
            output_.push_back(label);
        }
    }

    // NumPy orders all labels by the operands' strides, the summed ones too.
    Labels output_as_it_lies() const {
        Labels all = output_;
        for (const auto& [label, count] : counts_) {
            if (!has(output_, label)) all.push_back(label);
        }
        if (std::ssize(all) > graph::max_rank) return output_;
        std::vector<Layout> layouts;
        layouts.reserve(terms_.size());
        for (const Term& term : terms_)
            layouts.push_back(arranged(term.array, term.labels, all).layout());
        Labels lying;
        for (const int64_t place : memory_order_of(layouts)) {
            if (place < std::ssize(output_)) lying.push_back(all[place]);
        }
        return lying;
    }

    bool is_needed_beyond(Label label, std::size_t first, std::size_t second) const {
        for (std::size_t i = 0; i < terms_.size(); ++i) {
            if (i != first && i != second && has(terms_[i].labels, label)) return true;
        }
        return has(output_, label);
    }

    void sum_own_labels(std::size_t index) {
        Term& term = terms_[index];
        Dims axes;
        Labels kept;
        for (int axis = 0; axis < term.array.rank(); ++axis) {
            if (is_needed_beyond(term.labels[axis], index, index)) {
                kept.push_back(term.labels[axis]);
            } else {
                axes.push_back(axis);
            }
        }
        const DType wide = graph::widened(dtype_);
        if (!axes.empty()) term = {sum(term.array, {axes, false, wide}), kept};
        // A product of two narrow operands must not wrap or round before it meets a wide one.
        if (terms_.size() > 2) term.array = as_dtype(term.array, wide);
    }

    // The labels that are in the output come first, in the output's order.
    Labels labels_of_product(std::size_t first, std::size_t second) const {
        Labels all = output_;
        all.insert(all.end(), terms_[first].labels.begin(), terms_[first].labels.end());
        all.insert(all.end(), terms_[second].labels.begin(), terms_[second].labels.end());
        Labels kept;
        for (const Label label : all) {
            const bool present =
                has(terms_[first].labels, label) || has(terms_[second].labels, label);
            if (present && !has(kept, label) && is_needed_beyond(label, first, second))
                kept.push_back(label);
        }
        return kept;
    }

    void multiply_best_pair() {
        std::tuple<double, std::size_t, std::size_t> best{HUGE_VAL, 0, 1};
        for (std::size_t second = 1; second < terms_.size(); ++second) {
            for (std::size_t first = 0; first < second; ++first) {
                double size = 1;
                for (const Label label : labels_of_product(first, second))
                    size *= static_cast<double>(extents_.at(label));
                best = std::min(best, {size, first, second});
            }
        }
        const auto [size, first, second] = best;
        const Labels kept = labels_of_product(first, second);
        Labels all = kept;
        for (const Label label : terms_[first].labels) {
            if (!has(kept, label)) all.push_back(label);
        }
        const NDArray left = arranged(terms_[first].array, terms_[first].labels, all);
        const NDArray right = arranged(terms_[second].array, terms_[second].labels, all);
        const Axes summed =
            graph::all_axes(left.rank()) & ~graph::all_axes(static_cast<int>(kept.size()));
        terms_[first] = {contract(left, right, summed), kept};
        terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
    }

    std::string whole_;
    std::vector<Term> terms_;
    std::map<Label, int> counts_;
    std::map<Label, int64_t> extents_;
    Labels output_;
    DType dtype_ = DType::bool_;
};

}  // namespace

NDArray einsum(std::string_view subscripts, std::span<const NDArray> operands) {
    return Einsum(subscripts, operands).compute();
}

}  // namespace frit::array

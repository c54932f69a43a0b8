#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "codegen/target.hpp"
#include "frit/cl/kernel.hpp"

namespace frit::kernels {

/// How written kernels divide their work on one device.
class Geometry {
public:
    explicit Geometry(const codegen::Target& target) : target_(target) {}

    bool is_cpu() const { return target_.style == codegen::Style::cpu; }
    int compute_units() const { return target_.compute_units; }
    /// How many doubles a work-item computes on at once.
    int lanes_of_doubles() const { return is_cpu() ? target_.vector_width / 2 : 1; }
    int argument_words() const { return target_.argument_words; }
    int local_memory() const { return target_.local_memory; }
    cl::Quirks quirks() const { return target_.quirks; }
    /// The work-group size of kernels whose work-items cooperate; `GROUP` in their source.
    int group_size() const { return std::min(target_.largest_group, group_limit_); }

    /// The macros that tell a written kernel about the device.
    std::string definitions() const;
    /// What the text of every written kernel starts with: common.cl and those macros.
    std::string preamble() const;

    /// How many units of about `cost` steps one work-item takes, in a `FOR_EACH_UNIT` kernel.
    std::int64_t share_of(std::int64_t units, std::int64_t cost) const;
    cl::Range range_of_units(std::int64_t units, std::int64_t share) const;
    cl::Range range_of_groups(std::int64_t groups) const;

protected:
    const codegen::Target& target_;
    int group_limit_ = 256;
};

}  // namespace frit::kernels

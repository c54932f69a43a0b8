#pragma once

#include <string>
#include <vector>

#include "codegen/arithmetic.hpp"
#include "codegen/passes.hpp"
#include "runtime/kernel_builder.hpp"

namespace frit::codegen {

/// What the writers of the two styles share: names, places, operations and sums.
/// In the source, axis 2 has the extent `n2` and the coordinate `i2`.
class Writer {
public:
    /// Wraps the generated code into a kernel that is named after its content. For a product, the
    /// code replaces the line "EPILOGUE;" in `written`.
    cl::KernelSource finish(std::string_view written);

protected:
    Writer(const Kernel& kernel, int value_width);

    const Instruction& at(int instruction) const { return kernel_.instructions[instruction]; }
    std::string name(int instruction) const;
    std::string type(int instruction) const { return arithmetic_.type(at(instruction).dtype); }
    const char* index_type() const { return kernel_.wide_index ? "long" : "int"; }

    /// The name of the buffer that an instruction accesses.
    std::string buffer(int instruction) const;
    /// The index of the current coordinates in that buffer. If `along_step` is given, it replaces
    /// the coordinate on the step's axis.
    std::string place(int instruction, const std::string& along_step = {}) const;
    std::string load_one(int instruction) const;
    std::string_view memory_type(int instruction) const {
        return graph::info(at(instruction).dtype).memory_type;
    }
    /// Loads `count` halves from any address as floats, in the CPU style.
    std::string load_halves(DType dtype, int count, const std::string& address);
    void store_one(int instruction, const std::string& value);
    Stride stride_form(int instruction, int axis) const;
    std::string stride(int instruction, int axis) const;

    /// "n0 * n1" for the axes from `first` up to `end`; "1" for none.
    static std::string count(int first, int end);
    /// Declares the coordinates of those axes, from a position among them.
    void unravel(const std::string& position, int first, int end);

    void declare(int instruction, const std::string& value);
    /// The value of an `apply` or a `gather`.
    std::string operation(int instruction);

    /// Applies a reduction's operation to two named values.
    std::string combine(int reduction, const std::string& a, const std::string& b);
    std::string identity(int reduction) const;

    /// A float sum adds short blocks plainly, and the blocks with compensation. Its error then
    /// does not grow with its length. `element` subscripts the running sums, if they are arrays.
    bool compensated(int reduction) const;
    void add_block(int reduction, const std::string& element = {});
    std::string total(int reduction, const std::string& element = {});

    /// Declares the coordinates of a product's `batch` and `row`.
    void locate_row();
    /// The instructions that follow a product's sum.
    std::vector<int> epilogue() const;

    const Kernel& kernel_;
    const Passes passes_;
    Source source_;
    Arithmetic arithmetic_;

private:
    std::string gather(int instruction);
    std::string parameter(const Parameter& parameter) const;
    std::string buffer_name(int buffer) const;
    std::string unique_name(const std::string& content) const;
    std::string parameter_list(bool has_types) const;
    std::string kernel_heading(const std::string& name) const;
    /// In the CPU style the heading is that of a function of the work-item's number, `item`, and
    /// `entry` is a kernel that only calls it. See `Quirk::compiles_kernel_body_thrice`.
    std::string heading(const std::string& name) const;
    std::string entry(const std::string& name) const;

    // These are defined in product/frame.cpp.
    cl::KernelSource finish_within(std::string_view written);
    std::string describe_product();
    void describe_factor(int side, std::string& macros);
    /// Where a position among the axes from `first` up to `end` is, from the start of a load.
    std::string place_among(int load, const char* position, int first, int end) const;
};

}  // namespace frit::codegen

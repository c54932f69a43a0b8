#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "cl/building/signature.hpp"
#include "frit/cl/kernel.hpp"
#include "kernels/library.hpp"

// Kernels around a user's OpenCL C. They run on the queue of a library, and are built when they
// first run there. Names that start with `frit_` are not the user's. Hold the engine lock; a build
// releases it, so call `prepare` before looking at memory that other threads could move.
namespace frit::kernels {

/// What all the texts of one kernel share.
struct Snippet {
    struct Parameter {
        std::string type;  ///< as in "global const float *"
        std::string name;
        std::optional<cl::NumberType> number;  ///< what a typedef stands for
    };

    std::string name;
    std::string preamble;
    std::vector<Parameter> parameters;
    std::string prologue;  ///< statements before each text
    std::string options;
};

class SnippetKernel {
public:
    using Arguments = std::span<const cl::Argument>;

    virtual ~SnippetKernel() = default;

    /// Builds the kernels if need be. No launch then releases the lock, as long as the caller holds
    /// it.
    void prepare(Library& library) { kernels_for(library); }

protected:
    struct Source {
        std::string text;
        std::vector<std::string> kernels;
    };

    /// Characters of the snippet's name that cannot be in an identifier become underscores.
    explicit SnippetKernel(Snippet snippet);

    const Snippet& snippet() const { return snippet_; }
    virtual Source write(const Library& library) const = 0;
    /// Returns the kernels in the order of `Source::kernels`. Their last parameters are the
    /// snippet's.
    const std::vector<cl::Kernel>& kernels_for(Library& library);

private:
    struct Built {
        cl::Context context;
        cl::Device device;
        bool is_cpu;
        int group_size;
        std::vector<cl::Kernel> kernels;
    };

    Snippet snippet_;
    std::list<Built> built_;
};

/// Runs statements once for each `frit_i` below a count.
class SnippetMap : public SnippetKernel {
public:
    /// A work-item runs `before`, then `operation` for its share of the indices, then `after`.
    SnippetMap(Snippet snippet, std::string operation, std::string before = {},
               std::string after = {});

    void launch(Library& library, std::int64_t count, Arguments arguments);

private:
    Source write(const Library& library) const override;

    std::string operation_;
    std::string before_;
    std::string after_;
};

/// An associative operation and its elements. The last four are the bodies of functions.
struct Folding {
    std::string type;
    std::int64_t size = 0;  ///< at least that of the type
    std::string identity;   ///< returns the identity
    std::string combine;    ///< combines `frit_a` and `frit_b`
    std::string fetch;      ///< returns element `frit_i` of line `frit_line`; it runs once for each
    std::string deliver;    ///< takes a result; see the two classes
};

/// Folds each of some lines, in an order that is fixed for a device. The operation must commute.
/// `deliver` sees `frit_line` and `frit_item`.
class SnippetReduction : public SnippetKernel {
public:
    SnippetReduction(Snippet snippet, Folding folding);

    /// `interleaved` says that the lines, and not a line's elements, are neighbours in memory.
    void launch(Library& library, std::int64_t lines, std::int64_t length, bool interleaved,
                Arguments arguments);

private:
    Source write(const Library& library) const override;

    Folding folding_;
};

/// The running fold of one line. `deliver` sees `frit_i`, the folds with and without that element
/// as `frit_item` and `frit_before`, and the fold of all as `frit_last`.
class SnippetScan : public SnippetKernel {
public:
    /// With `keeps_elements`, each element is fetched once, before the first result is delivered.
    /// Otherwise each is fetched twice, the second time between the deliveries of other elements.
    SnippetScan(Snippet snippet, Folding folding, bool keeps_elements);

    void launch(Library& library, std::int64_t length, Arguments arguments);

private:
    Source write(const Library& library) const override;
    void scan(Library& library, const runtime::Block& parts, std::int64_t length, bool of_user,
              Arguments arguments);

    Folding folding_;
    bool keeps_elements_;
};

}  // namespace frit::kernels

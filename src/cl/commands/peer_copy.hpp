#pragma once

#include "frit/cl/commands.hpp"

namespace frit::cl {

/// Copies to a buffer of another context, with AMD's extension for that.
Event copy_between_peers(const Platform& platform, const Queue& queue, const Memory& target,
                         const Memory& source, std::size_t size, const WaitList& after);

}  // namespace frit::cl

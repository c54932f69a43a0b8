#pragma once

// OpenCL objects as values that free themselves, with checked launches and copies.

#include "frit/cl/commands.hpp"
#include "frit/cl/kernel.hpp"

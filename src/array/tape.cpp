#include "array/tape.hpp"

namespace frit::array {
namespace {

thread_local bool recording = true;

}  // namespace

bool is_recording() { return recording; }

void set_recording(bool on) { recording = on; }

}  // namespace frit::array

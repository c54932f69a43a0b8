#pragma once

#include <windows.h>

namespace frit::os {

/// Whether only this user, the administrators and the system own an open file or can change it.
/// The handle needs `READ_CONTROL`.
bool is_own(HANDLE file);

/// Attributes that give a new file or folder to this user alone.
SECURITY_ATTRIBUTES* private_attributes();

}  // namespace frit::os

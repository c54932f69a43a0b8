#include "os/windows/security.hpp"

#include <aclapi.h>

#include <array>
#include <cstddef>

namespace frit::os {
namespace {

constexpr ACCESS_MASK rights_to_change =
    FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;

PSID this_user() {
    static struct {
        TOKEN_USER user;
        std::array<std::byte, SECURITY_MAX_SID_SIZE> room;
    } answer;
    static const bool is_known = [] {
        HANDLE token = nullptr;
        if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
        DWORD size = 0;
        const bool has_answer =
            GetTokenInformation(token, TokenUser, &answer, sizeof answer, &size);
        CloseHandle(token);
        return has_answer;
    }();
    return is_known ? answer.user.User.Sid : nullptr;
}

bool is_trusted(PSID who) {
    return who && this_user() &&
           (EqualSid(who, this_user()) || IsWellKnownSid(who, WinLocalSystemSid) ||
            IsWellKnownSid(who, WinBuiltinAdministratorsSid));
}

// A missing list lets everyone do everything.
bool lets_others_change(ACL* list) {
    if (!list) return true;
    for (DWORD place = 0; place < list->AceCount; ++place) {
        void* entry = nullptr;
        if (!GetAce(list, place, &entry)) return true;
        auto& rule = *static_cast<ACCESS_ALLOWED_ACE*>(entry);
        if (rule.Header.AceType == ACCESS_DENIED_ACE_TYPE ||
            rule.Header.AceFlags & INHERIT_ONLY_ACE)
            continue;
        if (rule.Header.AceType != ACCESS_ALLOWED_ACE_TYPE) return true;
        if (rule.Mask & rights_to_change && !is_trusted(&rule.SidStart)) return true;
    }
    return false;
}

}  // namespace

bool is_own(HANDLE file) {
    PSID owner = nullptr;
    ACL* list = nullptr;
    PSECURITY_DESCRIPTOR whole = nullptr;
    if (GetSecurityInfo(file, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, nullptr,
                        &list, nullptr, &whole) != ERROR_SUCCESS) {
        return false;
    }
    const bool own = is_trusted(owner) && !lets_others_change(list);
    LocalFree(whole);
    return own;
}

SECURITY_ATTRIBUTES* private_attributes() {
    static struct {
        ACL list;
        std::array<std::byte, sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE> room;
    } rules;
    static SECURITY_DESCRIPTOR descriptor;
    static SECURITY_ATTRIBUTES attributes = [] {
        InitializeAcl(&rules.list, sizeof rules, ACL_REVISION);
        if (this_user()) {
            AddAccessAllowedAceEx(&rules.list, ACL_REVISION,
                                  OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE, FILE_ALL_ACCESS,
                                  this_user());
        }
        InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);
        SetSecurityDescriptorDacl(&descriptor, TRUE, &rules.list, FALSE);
        // This keeps out the rules of the parent folder.
        SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
        return SECURITY_ATTRIBUTES{sizeof(SECURITY_ATTRIBUTES), &descriptor, FALSE};
    }();
    return &attributes;
}

}  // namespace frit::os

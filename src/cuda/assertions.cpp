#include "cuda/assertions.hpp"

#include "support/text.hpp"

namespace frit::cuda {

void Assertions::follow(const Calls& calls) { failing_ = calls.reaching("frit___assert_fail"); }

bool Assertions::are_among(const Tokens& tokens, int first, int end) const {
    for (int at = first; at < end; ++at) {
        if (tokens[at + 1] == "(" && reach(tokens[at].text)) return true;
    }
    return false;
}

void Assertions::hand_down(Tokens& tokens, int first, int body) const {
    for (int at = first; at < tokens.size(); ++at) {
        if (!are_among(tokens, at, at + 1)) continue;
        const int close = tokens.closing(at + 1);
        if (close == at + 3 && tokens[at + 2] == "void") tokens[at + 2].text.clear();
        // Pointers to shared memory may have been added there already.
        std::string& further = tokens[close].before;
        const bool is_first = (close == at + 2 || tokens[close - 1].text.empty()) &&
                              further.find("frit_") == std::string::npos;
        further += text("{}{}{}", is_first ? "" : ", ", at < body ? "__global int *" : "",
                        failure_pointer);
    }
}

void Assertions::stop_after(Tokens& tokens, const Statement& body, const std::string& leave) const {
    for (const Statement& each : body.inner) {
        stop_after(tokens, each, leave);
        if (each.kind != Statement::Kind::simple || tokens[each.end - 1] != ";" ||
            !are_among(tokens, each.first, each.end)) {
            continue;
        }
        // The new code goes into the gaps between tokens, so that later passes read the statement
        // as it was.
        const bool is_alone = body.kind != Statement::Kind::block;
        if (is_alone) tokens[each.first].before += "do { ";
        tokens[each.end - 1].before +=
            text("; if (*{}) {{ {}; }}{}", failure_pointer, leave, is_alone ? " } while (0)" : "");
    }
}

std::string return_of_zeros(const Tokens& function, int open) {
    if (function.has(0, open - 1, "* (")) return "";
    if (function.has(0, open - 1, "void")) return "return";
    std::string type;
    for (int at = 0; at < open - 1; ++at) type += function[at].text + " ";
    return text(
        "union {{ char bytes[sizeof({0})]; {0}value; }} frit_zeros = {{{{0}}}}; "
        "return frit_zeros.value",
        type);
}

}  // namespace frit::cuda

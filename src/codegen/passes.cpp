#include "codegen/passes.hpp"

#include <algorithm>

namespace frit::codegen {
namespace {

constexpr int cost_worth_holding = 12;

struct Facts {
    std::vector<bool> varies;  ///< along a row
    std::vector<int> phase;    ///< the passes that must be over before it is known
};

Facts find_facts(const Kernel& kernel) {
    Facts facts;
    for (const Instruction& instruction : kernel.instructions) {
        bool varies =
            instruction.access >= 0 && kernel.moves_in_row(kernel.accesses[instruction.access]);
        int phase = 0;
        for (const int operand : instruction.operands) {
            if (operand < 0) continue;
            varies = varies || facts.varies[operand];
            phase = std::max(phase, facts.phase[operand]);
        }
        const bool reduces = instruction.action == Action::reduce;
        facts.varies.push_back(varies && !reduces);
        facts.phase.push_back(phase + (reduces ? 1 : 0));
    }
    return facts;
}

// A load that is the same in every row stays in a cache, and so does a whole row on a CPU. Neither
// is worth holding.
bool load_is_worth_holding(const Kernel& kernel, const Instruction& load) {
    const auto& strides = kernel.accesses[load.access].strides;
    return kernel.style == Style::gpu &&
           (kernel.outer_rank == 0 ||
            std::any_of(strides.begin(), strides.begin() + kernel.outer_rank,
                        [](Stride stride) { return stride != Stride::zero; }));
}

std::vector<bool> worth_holding(const Kernel& kernel, const Facts& facts) {
    std::vector<bool> worth;
    std::vector<int> cost;  // of computing it again from what is worth holding
    for (const Instruction& instruction : kernel.instructions) {
        const bool computes =
            instruction.action == Action::apply || instruction.action == Action::gather;
        int total = computes ? instruction.op->cost : 0;
        for (const int operand : instruction.operands) {
            if (operand >= 0 && facts.varies[operand] && !worth[operand]) total += cost[operand];
        }
        cost.push_back(total);
        worth.push_back(instruction.action == Action::load
                            ? load_is_worth_holding(kernel, instruction)
                            : total >= cost_worth_holding);
    }
    return worth;
}

// Puts each reduction and each store in its pass, and returns the stores of whole rows.
std::vector<int> place_outputs(const Kernel& kernel, const Facts& facts,
                               std::vector<Pass>& passes) {
    std::vector<int> element_stores;
    std::vector<int> row_stores;
    const auto at_least = [&](std::size_t count) { passes.resize(std::max(passes.size(), count)); };
    at_least(1);
    for (int i = 0; i < std::ssize(kernel.instructions); ++i) {
        const Action action = kernel.instructions[i].action;
        if (action == Action::reduce) {
            at_least(facts.phase[i]);
            passes[facts.phase[i] - 1].reductions.push_back(i);
        } else if (action == Action::store && facts.varies[i]) {
            at_least(facts.phase[i] + 1);
            element_stores.push_back(i);
        } else if (action == Action::store) {
            row_stores.push_back(i);
        }
    }
    passes.back().stores = element_stores;
    return row_stores;
}

std::vector<int> operands_of(const Kernel& kernel, const std::vector<int>& users) {
    std::vector<int> result;
    for (const int user : users) {
        for (const int operand : kernel.instructions[user].operands) {
            if (operand >= 0) result.push_back(operand);
        }
    }
    return result;
}

int most_held_bytes(const Kernel& kernel, const std::vector<Pass>& passes) {
    int most = 0;
    std::vector<bool> waiting(kernel.instructions.size());
    for (std::size_t left = passes.size(); left > 0; --left) {
        for (const int i : passes[left - 1].body) waiting[i] = false;
        for (const int i : passes[left - 1].recalled) waiting[i] = true;
        int bytes = 0;
        for (std::size_t i = 0; i < waiting.size(); ++i) {
            if (waiting[i]) {
                bytes += std::max(4, graph::register_size(kernel.instructions[i].dtype));
            }
        }
        most = std::max(most, bytes);
    }
    return most;
}

}  // namespace

std::vector<int> needed_by(const Kernel& kernel, const std::vector<int>& outputs,
                           const std::vector<bool>& known) {
    std::vector<bool> needed(kernel.instructions.size());
    for (const int output : outputs) needed[output] = true;
    std::vector<int> result;
    for (int i = static_cast<int>(needed.size()) - 1; i >= 0; --i) {
        if (!needed[i] || known[i]) continue;
        result.push_back(i);
        for (const int operand : kernel.instructions[i].operands) {
            if (operand >= 0) needed[operand] = true;
        }
    }
    std::reverse(result.begin(), result.end());
    return result;
}

Passes plan_passes(const Kernel& kernel, bool hold) {
    const Facts facts = find_facts(kernel);
    const std::vector<bool> worth = worth_holding(kernel, facts);
    Passes result{.held = std::vector<bool>(kernel.instructions.size())};
    const std::vector<int> row_stores = place_outputs(kernel, facts, result.passes);
    std::vector<bool> known(kernel.instructions.size());
    for (Pass& pass : result.passes) {
        std::vector<int> users = pass.reductions;
        users.insert(users.end(), pass.stores.begin(), pass.stores.end());
        for (const int i : needed_by(kernel, operands_of(kernel, users), known)) {
            (facts.varies[i] ? pass.body : pass.before).push_back(i);
        }
        users.insert(users.end(), pass.body.begin(), pass.body.end());
        for (const int i : operands_of(kernel, users)) {
            const bool listed = std::count(pass.recalled.begin(), pass.recalled.end(), i) > 0;
            if (!known[i] || !facts.varies[i] || listed) continue;
            pass.recalled.push_back(i);
            result.held[i] = true;
        }
        for (const int i : pass.before) known[i] = true;
        for (const int i : pass.reductions) known[i] = true;
        for (const int i : pass.body) known[i] = hold && worth[i];
    }
    result.after = needed_by(kernel, row_stores, known);
    result.held_bytes = most_held_bytes(kernel, result.passes);
    return result;
}

}  // namespace frit::codegen

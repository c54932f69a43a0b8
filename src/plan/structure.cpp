#include "plan/structure.hpp"

#include <type_traits>

namespace frit::plan {
namespace {

template <class T>
void append(std::string& key, const std::vector<T>& items) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would spoil the key");
    const std::size_t count = items.size();
    key.append(reinterpret_cast<const char*>(&count), sizeof count);
    if (count > 0) key.append(reinterpret_cast<const char*>(items.data()), count * sizeof(T));
}

}  // namespace

void Structure::write_key(std::string& key) const {
    key.assign(1, static_cast<char>(goal));
    append(key, nodes);
    append(key, inputs);
    append(key, primitives);
    append(key, dims);
    append(key, residues);
}

}  // namespace frit::plan

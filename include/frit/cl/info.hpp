#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace frit::cl {

/// The answer to a `clGet...Info` query, to be read as the type that OpenCL gives for it.
class Info {
public:
    explicit Info(std::string bytes) : bytes_(std::move(bytes)) {}

    // NOLINTBEGIN(bugprone-sizeof-expression): an answer may be a handle, which is a pointer
    template <class T>
    static Info of(const T& value) {
        return Info({reinterpret_cast<const char*>(&value), sizeof(T)});
    }

    template <class T>
    T as(std::size_t index = 0) const {
        T value{};
        const std::size_t start = std::min(index * sizeof(T), bytes_.size());
        bytes_.copy(reinterpret_cast<char*>(&value), sizeof(T), start);
        return value;
    }

    template <class T>
    std::vector<T> list() const {
        std::vector<T> values(bytes_.size() / sizeof(T));
        bytes_.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
        return values;
    }
    // NOLINTEND(bugprone-sizeof-expression)

    std::string text() const { return bytes_.substr(0, bytes_.find('\0')); }
    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

}  // namespace frit::cl

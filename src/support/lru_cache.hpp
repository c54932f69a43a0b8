#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace frit {

/// A cache of shared values. When their total weight exceeds the capacity, the least recently used
/// are dropped.
template <class T>
class LruCache {
public:
    explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

    std::shared_ptr<T> find(std::string_view key) {
        const auto found = index_.find(key);
        if (found == index_.end()) return nullptr;
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->value;
    }

    /// `key` must be absent.
    void insert(std::string key, std::shared_ptr<T> value, std::size_t weight = 1) {
        entries_.push_front({std::move(key), std::move(value), weight});
        index_.emplace(entries_.front().key, entries_.begin());
        weight_ += weight;
        while (weight_ > capacity_ && entries_.size() > 1) {
            weight_ -= entries_.back().weight;
            index_.erase(entries_.back().key);
            entries_.pop_back();
        }
    }

    void clear() {
        index_.clear();
        entries_.clear();
        weight_ = 0;
    }

private:
    struct Entry {
        std::string key;
        std::shared_ptr<T> value;
        std::size_t weight;
    };

    std::size_t capacity_;
    std::size_t weight_ = 0;
    std::list<Entry> entries_;
    std::unordered_map<std::string_view, typename std::list<Entry>::iterator> index_;
};

}  // namespace frit

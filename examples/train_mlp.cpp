// Trains the MLP of train_mnist.py: train_mlp FOLDER [EPOCHS]. The IDX files must not be gzipped.

#include <fstream>
#include <iostream>
#include <iterator>

#include <frit/nn.hpp>

namespace {

namespace nn = frit::experimental;
using frit::Array;

constexpr std::int64_t pixels = std::int64_t{28} * 28;
constexpr std::int64_t batch = 100;

// The bytes after the header, with one row for each `width` of them.
Array read_idx(const std::string& path, int axes, std::int64_t width) {
    std::ifstream file(path, std::ios::binary);
    file.seekg(4 + 4 * axes);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    if (bytes.empty()) throw std::runtime_error("cannot read " + path + "; is it still gzipped?");
    return {bytes, {std::ssize(bytes) / width, width}};
}

struct Data {
    explicit Data(const std::string& prefix)
        : images(read_idx(prefix + "-images-idx3-ubyte", 3, pixels).astype(frit::DType::float32) /
                 255),
          labels(read_idx(prefix + "-labels-idx1-ubyte", 1, 1).reshape({-1})) {
        frit::compute({images});
    }

    Array images;
    Array labels;
};

struct Mlp {
    Array operator()(const Array& x) const { return last(nn::relu(second(nn::relu(first(x))))); }

    nn::Linear first{pixels, 1000, 1};
    nn::Linear second{1000, 1000, 2};
    nn::Linear last{1000, 10, 3};
};

void train(const std::string& folder, int epochs) {
    const Data training(folder + "/train");
    const Data test(folder + "/t10k");
    const Mlp model;
    nn::Adam optimiser({model.first.weight, model.first.bias, model.second.weight,
                        model.second.bias, model.last.weight, model.last.bias});
    for (int epoch = 1; epoch <= epochs; ++epoch) {
        for (std::int64_t start = 0; start < training.labels.size(); start += batch) {
            const frit::Slice rows{start, start + batch};
            optimiser.zero_grad();
            nn::backward(
                nn::cross_entropy(model(training.images[{rows}]), training.labels[{rows}]));
            optimiser.step();
        }
        const nn::NoGrad evaluating;
        const Array right = frit::apply("equal", {nn::argmax(model(test.images), 1), test.labels});
        std::cout << "epoch " << epoch << ": " << frit::sum(right).item<std::int64_t>() << " of "
                  << right.size() << " test images right\n"
                  << std::flush;
    }
}

}  // namespace

int main(int count, char** words) try {
    if (count < 2) throw std::runtime_error("usage: train_mlp FOLDER [EPOCHS]");
    train(words[1], count > 2 ? std::stoi(words[2]) : 5);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

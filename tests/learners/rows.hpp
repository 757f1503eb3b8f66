#pragma once

#include <oreflow/testing.hpp>

namespace oreflow::testing {

// Features are named f0, f1, ..., classes c0, c1, ...; the parts are five blocks within each class.
Dataset classes_of(std::size_t features, std::vector<double> values, std::vector<int> labels);
Dataset numbers_of(std::size_t features, std::vector<double> values, std::vector<double> targets);

// Unit Gaussians that take turns; class k lies `distance` out along feature k.
Dataset blobs(std::size_t rows, std::size_t features, int classes, double distance, int seed = 0);
// The same rows, with the target 5 + 2 f0 - f1.
Dataset as_numbers(const Dataset& data);

Record record_of(std::span<const double> values);
int class_of(const Result& result);
double accuracy(Harness& model, const Dataset& data);

// Every linked node whose type starts so.
std::vector<std::string> family(std::string_view prefix);
// What the call throws; empty if nothing.
std::string error_of(const std::function<void()>& call);

}  // namespace oreflow::testing

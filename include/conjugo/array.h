#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

namespace conjugo {

// Rows of `width` numbers, one row after another. Copies share the cells.
class Array {
 public:
  Array(double x) : Array(std::vector{x}) {}
  Array(std::initializer_list<double> cells) : Array(std::vector(cells)) {}
  Array(std::vector<double> cells, std::size_t width = 1) : width_(width) {
    const auto kept = std::make_shared<const std::vector<double>>(std::move(cells));
    cells_ = *kept;
    owner_ = kept;
  }
  // A view. `owner` keeps the cells alive, or else the caller does.
  Array(std::span<const double> cells, std::size_t width = 1, std::shared_ptr<const void> owner = nullptr)
      : cells_(cells), width_(width), owner_(std::move(owner)) {}

  std::size_t size() const { return cells_.size(); }
  std::size_t width() const { return width_; }
  std::size_t rows() const { return size() / width_; }
  double operator[](std::size_t i) const { return cells_[i]; }
  std::span<const double> cells() const { return cells_; }
  std::span<const double> row(std::size_t i) const { return cells_.subspan(i * width_, width_); }
  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  std::span<const double> cells_;
  std::size_t width_;
  std::shared_ptr<const void> owner_;
};

}  // namespace conjugo

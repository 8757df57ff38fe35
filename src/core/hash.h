// The hash of a summary file's checksum, which docs/formats.md defines. It finds accidents, not forgeries.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace conjugo {

// SplitMix64's step and its output function.
inline constexpr std::uint64_t kScrambleStep = 0x9e3779b97f4a7c15;

inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

inline std::uint64_t hash_word(std::uint64_t hash, std::uint64_t word) {
  return scramble((hash ^ word) + kScrambleStep);
}

// Parquet keeps neither the bits of a missing number nor, in a dictionary, the sign of zero.
inline std::uint64_t hash_number(std::uint64_t hash, double x) {
  return hash_word(hash, std::isnan(x) ? 1 : x == 0 ? 0 : std::bit_cast<std::uint64_t>(x));
}

// Its length, and then its bytes by eights, padded with zeros.
inline std::uint64_t hash_text(std::uint64_t hash, std::string_view text) {
  hash = hash_word(hash, text.size());
  for (std::size_t at = 0; at < text.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[at], std::min(sizeof word, text.size() - at));
    hash = hash_word(hash, word);
  }
  return hash;
}

}  // namespace conjugo

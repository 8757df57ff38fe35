#include "io/text_file.h"

#include <iconv.h>
#include <sys/mman.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <vector>

#include "conjugo/error.h"
#include "core/parallel.h"
#include "core/text.h"

namespace conjugo {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 20;
constexpr std::int64_t kSurveyed = 1 << 16;  // so much stays in the cache for each look

std::string marked_encoding(const InputFile& input) {
  const std::string start = input.file.bytes_at(0, 4);
  if (start == std::string_view("\xff\xfe\0\0", 4) || start == std::string_view("\0\0\xfe\xff", 4)) return "UTF-32";
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return "UTF-16";
  return start.starts_with("\xef\xbb\xbf") ? "UTF-8" : "";
}

// In place. `after_return` carries over from one piece to the next.
std::string_view with_line_feeds(std::span<char> text, bool& after_return) {
  std::size_t kept = 0;
  for (const char byte : text) {
    if (byte != '\n' || !after_return) text[kept++] = byte == '\r' ? '\n' : byte;
    after_return = byte == '\r';
  }
  return {text.data(), kept};
}

// The text has kSurveyed bytes, and one on each side.
bool has_false_number(std::string_view text) {
  if (text.contains('\v') || text.contains('\f') || text.contains("+-")) return true;
  if (!text.contains('_')) return false;
  const auto is_digit = [](char byte) -> std::uint8_t { return static_cast<std::uint8_t>(byte - '0') < 10 ? 1 : 0; };
  std::uint8_t found = 0;  // with no branch, so that the loop is vectorised
  for (std::size_t i = 0; i < kSurveyed; ++i)
    found |= is_digit(text[i]) & (text[i + 1] == '_' ? 1 : 0) & is_digit(text[i + 2]);
  return found != 0;
}

}  // namespace

bool survey_text(const InputFile& input) {
  constexpr std::size_t kLongestLine = std::size_t{1} << 21;
  struct Piece {
    bool has_false_number;
    std::size_t first_end;  // of a line, or of the piece
    std::size_t last_end;
  };
  const auto count = static_cast<std::size_t>((input.bytes + kSurveyed - 1) / kSurveyed);
  bool found = false;
  std::size_t line_start = 0;
  // A few hundred pieces at a time, so that a line with no end is refused early.
  std::array<Piece, 256> pieces;
  for (std::size_t first = 0; first < count; first += pieces.size()) {
    const std::size_t size = std::min(pieces.size(), count - first);
    for_chunks(size, 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        std::string overlapping = input.file.bytes_at(static_cast<off_t>(first + i) * kSurveyed, kSurveyed + 2);
        overlapping.resize(kSurveyed + 2, '\n');
        const std::string_view text = std::string_view(overlapping).substr(0, kSurveyed);
        pieces[i] = {has_false_number(overlapping), std::min(text.find_first_of("\r\n"), text.size()),
                     text.find_last_of("\r\n")};
      }
    });
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t start = (first + i) * kSurveyed;
      if (start + pieces[i].first_end - line_start > kLongestLine)
        throw InputError(fmt::format("a line is longer than the limit of 2 MB. It starts {}.",
                                     quote(input.file.bytes_at(static_cast<off_t>(line_start), 100))));
      if (pieces[i].last_end != std::string_view::npos) line_start = start + pieces[i].last_end + 1;
      found = found || pieces[i].has_false_number;
    }
  }
  return found;
}

Descriptor scratch_file(std::int64_t bytes) {
  constexpr std::int64_t kMostInMemory = std::int64_t{1} << 24;
  std::string path = std::filesystem::temp_directory_path() / "conjugo-XXXXXX";
  Descriptor file(bytes <= kMostInMemory ? memfd_create("conjugo", 0) : mkstemp(path.data()));
  if (file.number() < 0) throw std::system_error(errno, std::generic_category(), "cannot create " + path);
  if (bytes > kMostInMemory) unlink(path.c_str());
  return file;
}

bool needs_decoding(const InputFile& input, const std::string& encoding) {
  const std::string marked = marked_encoding(input);
  return marked.empty() ? !encoding.empty() : marked != "UTF-8";
}

void normalise_text(InputFile& input, const std::string& encoding) {
  const std::string marked = marked_encoding(input);
  const std::string from = !marked.empty() ? marked : encoding.empty() ? "UTF-8" : encoding;
  iconv_t opened = iconv_open("UTF-8", from.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw InputError(fmt::format("there is no encoding {}. Try windows-1252.", quote(from)));
  const std::unique_ptr<void, int (*)(iconv_t)> decoder(opened, iconv_close);

  Descriptor copy = scratch_file(input.bytes);
  std::vector<char> decoded(4 * kChunk);
  std::int64_t lines = 1;
  std::int64_t written = 0;
  bool after_return = false;
  for (std::int64_t done = marked == "UTF-8" ? 3 : 0; done < input.bytes;) {
    std::string piece = input.file.bytes_at(done, kChunk);
    char* next = piece.data();
    char* end = decoded.data();
    std::size_t left = piece.size();
    std::size_t room = decoded.size();
    iconv(decoder.get(), &next, &left, &end, &room);  // it stops at a character that is wrong or cut in two
    const std::string_view text = with_line_feeds({decoded.data(), end}, after_return);
    if (left == piece.size() || text.find('\0') != std::string_view::npos) {
      throw InputError(fmt::format(
          "line {} is not {}. Name the file's encoding, as in --encoding windows-1252, or save it as UTF-8.", lines,
          printable(from)));
    }
    lines += std::ranges::count(text, '\n');
    write_all(copy.number(), text);
    written += std::ssize(text);
    done += next - piece.data();
  }
  input.file = std::move(copy);
  input.bytes = written;
  input.is_normalised = true;
}

}  // namespace conjugo

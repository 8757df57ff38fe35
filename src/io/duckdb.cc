#include "io/duckdb.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <stdexcept>

namespace conjugo {
namespace {

std::string library_path;

}  // namespace

void use_duckdb(const std::string& path) { library_path = path; }

void* Duckdb::find(const char* name) {
  static void* const library = dlopen(library_path.c_str(), RTLD_LAZY);
  void* const address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(fmt::format("cannot load DuckDB: {}", dlerror()));
  return address;
}

const Duckdb& duckdb() {
  static const Duckdb functions;
  return functions;
}

}  // namespace conjugo

# Copies the library's sources into the package, so that its tarball stands alone. pkgbuild runs this by itself.
dir.create("tools/core", recursive = TRUE, showWarnings = FALSE)
stopifnot(file.copy(file.path("..", c("CMakeLists.txt", "cmake", "include", "src")), "tools/core", recursive = TRUE))

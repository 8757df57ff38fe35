#include "cli/main.h"

int main(int argc, char** argv) { return conjugo::run_command({argv + 1, argv + argc}, CONJUGO_DUCKDB, "python3"); }

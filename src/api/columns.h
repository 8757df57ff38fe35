// Making the columns of a table.
#pragma once

#include "conjugo/array.h"
#include "conjugo/function.h"
#include "conjugo/table.h"
#include "core/buffer.h"

namespace conjugo {

Column column_of(std::string name, Point cells);
Column column_of(std::string name, Buffer<double> cells);
Column column_of(std::string name, std::vector<std::int64_t> cells);

// One column for each coordinate: NAME where there is one, else NAME_1 and so on, or by these suffixes.
void add_columns(Table& table, const std::string& name, const Array& rows, std::span<const std::string> suffixes = {});

// The cells at these rows.
Column gathered(const Column& column, std::span<const std::size_t> rows);

// A group column gives way to a result of the same name. Parquet's writer and many readers are blind to case.
void put_first(std::vector<Column> labels, Table& table);

}  // namespace conjugo

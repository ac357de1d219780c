#pragma once

#include "platforms/host/output_file.hpp"
#include "tools/trace/reader.hpp"

namespace lazuli::trace {

enum class Format : u8 { text, jsonl };

/// Writes a line for each record. If the trace is damaged, those before the damage are in `out`
/// when the UserError is thrown.
void convert(Reader& reader, Format format, OutputFile& out);

}  // namespace lazuli::trace

#include "tools/lazuli/selection.hpp"

#include <algorithm>
#include <charconv>

#include "cores/support/error.hpp"
#include "platforms/description/quantity.hpp"

namespace lazuli {
namespace {

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size(); start += items.back().size() + 1) {
    items.push_back(text.substr(start, text.find(',', start) - start));
  }
  return items;
}

std::optional<u32> parse_node(std::string_view text) {
  u32 node = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), node);
  return error == std::errc{} && stop == text.end() ? std::optional(node) : std::nullopt;
}

trace::Mark parse_mark(std::string_view option, const std::string& text,
                       const SymbolTable& symbols) {
  try {
    if (text.find_first_of("-0123456789") == 0) return {parse_quantity(text, Quantity::cycles)};
    return {.addresses = symbols.addresses_of(text)};
  } catch (const UserError& error) {
    throw UserError("{}: {}", option, error.what());
  }
}

}  // namespace

std::vector<u32> parse_node_list(std::string_view option, std::string_view text, u32 nodes) {
  std::vector<bool> chosen(nodes, text == "all");
  for (const std::string_view item : split_list(text)) {
    if (text == "all") break;
    const std::size_t dash = item.find('-');
    const std::optional<u32> first = parse_node(item.substr(0, dash));
    const std::optional<u32> last =
        dash == std::string_view::npos ? first : parse_node(item.substr(dash + 1));
    if (!first || !last || *first > *last) {
      throw UserError("{}: {:?} is not valid; write numbers and ranges, as in 0,4-7", option, item);
    }
    if (*last >= nodes) {
      throw UserError("{}: there is no node {}; use 0 to {}", option, *last, nodes - 1);
    }
    std::fill(chosen.begin() + *first, chosen.begin() + *last + 1, true);
  }
  std::vector<u32> list;
  for (u32 node = 0; node < nodes; ++node) {
    if (chosen[node]) list.push_back(node);
  }
  return list;
}

trace::Selection parse_selection(const TraceOptions& options, const MachineFacts& facts) {
  const std::string events = options.events.value_or("all");
  for (const std::string_view event : split_list(events)) {
    if (event != "retire" && event != "all") {
      throw UserError("--trace-events: {:?} is unknown; use retire or all", event);
    }
  }
  trace::Selection selection{
      parse_node_list("--trace-nodes", options.nodes.value_or("all"), facts.nodes)};
  if (options.from) selection.from = parse_mark("--trace-from", *options.from, facts.symbols);
  if (options.to) selection.to = parse_mark("--trace-to", *options.to, facts.symbols);
  if (selection.from.addresses.empty() && selection.to.cycle <= selection.from.cycle) {
    throw UserError("--trace-to {} is not after the start of the trace; give a later cycle",
                    selection.to.cycle);
  }
  // A whole quantum of every traced core is held in memory, to be put in order.
  constexpr u64 most_node_cycles = u64{1} << 26;
  if (selection.nodes.size() * facts.quantum > most_node_cycles) {
    throw UserError(
        "tracing {} nodes with a quantum of {} cycles needs too much memory; pick fewer with "
        "--trace-nodes, or use --quantum {} or less",
        selection.nodes.size(), facts.quantum, most_node_cycles / selection.nodes.size());
  }
  return selection;
}

}  // namespace lazuli

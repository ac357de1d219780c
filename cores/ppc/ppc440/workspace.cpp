#include "cores/ppc/ppc440/workspace.hpp"

namespace lazuli::ppc440 {
namespace {

/// The first few cores get a workspace each at once, and later ones when they have proved busy.
constexpr std::size_t granted_at_once = 2;
constexpr u64 busy_instructions = 1'000'000;
/// Bounds the address space that workspaces reserve, little of which they touch.
constexpr u64 max_reserved = u64{4} << 30;

static_assert(sizeof(HotState) <= Workspace::fetch_filter_offset);

std::size_t workspace_size(FilterShape shape) {
  return Workspace::data_filter_offset(shape, true) + shape.bytes();
}

DataFilter filter_in(const Mapping& memory, FilterShape shape, bool user) {
  return {shape, memory.data() + Workspace::data_filter_offset(shape, user)};
}

}  // namespace

Workspace::Workspace(FilterShape shape)
    : memory_(workspace_size(shape)),
      data_filters_{filter_in(memory_, shape, false), filter_in(memory_, shape, true)} {}

void Workspace::clear_data() {
  for (DataFilter& filter : data_filters_) filter.clear();
  frames.clear();
  shared_granules.clear();
}

void Workspace::clear_fetch() {
  if (fetched) fetch_filter() = {};
  fetched = false;
}

void Workspace::clear_shared() {
  for (const u32 granule : shared_granules) drop_data(granule);
  frames.clear();
  shared_granules.clear();
}

bool WorkspacePool::deserves_own(u64 instructions) const {
  return own_.size() < granted_at_once ||
         (instructions > busy_instructions && own_.size() * workspace_size(shape_) < max_reserved);
}

Workspace& WorkspacePool::take(Workspace::Tenant& tenant, u64 instructions) {
  Workspace& workspace = deserves_own(instructions)
                             ? *own_.emplace_back(std::make_unique<Workspace>(shape_))
                             : common_;
  if (workspace.tenant != nullptr) workspace.tenant->evict();
  workspace.tenant = &tenant;
  workspace.clear_data();
  workspace.clear_fetch();
  return workspace;
}

}  // namespace lazuli::ppc440

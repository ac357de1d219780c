#include "platforms/host/files/descriptor_table.hpp"

namespace lazuli::files {

DescriptorTable::Slot& DescriptorTable::at(i32 descriptor) {
  if (descriptor < 0 || descriptor >= std::ssize(slots_) || !slots_[descriptor].file) {
    throw Failure{EBADF};
  }
  return slots_[descriptor];
}

i32 DescriptorTable::first_free(u32 lowest) const {
  if (lowest >= FILE_MAX_DESCRIPTORS) throw Failure{EINVAL};
  while (lowest < slots_.size() && slots_[lowest].file) ++lowest;
  if (lowest == FILE_MAX_DESCRIPTORS) throw Failure{EMFILE};
  return static_cast<i32>(lowest);
}

i32 DescriptorTable::set(i32 descriptor, Slot slot) {
  if (descriptor < 0 || descriptor >= FILE_MAX_DESCRIPTORS) throw Failure{EBADF};
  if (descriptor >= std::ssize(slots_)) {
    charge_.resize(2 * sizeof(Slot) * (descriptor + 1));  // A vector doubles as it grows.
    slots_.resize(descriptor + 1);
  }
  slots_[descriptor] = std::move(slot);
  return descriptor;
}

}  // namespace lazuli::files

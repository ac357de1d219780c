#include "cores/common/memory.hpp"

#include <catch2/catch.hpp>

#include <rapidcheck/catch.h>

namespace lazuli::test {
namespace {

constexpr u32 size = 5 * frame_size;

struct Copy {
  explicit Copy(FramePool& pool) : memory(pool, size) {}

  void scribble() {
    for (int writes = *rc::gen::inRange(0, 6); writes > 0; --writes) {
      const u32 offset = *rc::gen::resize(100, rc::gen::inRange(0U, size));
      const std::vector<u8> data(*rc::gen::inRange(0U, size - offset + 1),
                                 *rc::gen::arbitrary<u8>());
      memory.write(offset, data);
      std::ranges::copy(data, expected.begin() + offset);
    }
  }

  [[nodiscard]] bool intact() const {
    std::vector<u8> found(size);
    memory.read(0, found);
    return found == expected;
  }

  Memory memory;
  std::vector<u8> expected = std::vector<u8>(size);
};

TEST_CASE("memories that share frames behave as separate arrays") {
  rc::prop("after any writes", [] {
    FramePool pool;
    const std::size_t idle = pool.frames_in_use();
    {
      Copy image(pool);
      Copy node(pool);
      image.scribble();
      const std::size_t before = pool.frames_in_use();
      node.memory.share(image.memory);
      node.expected = image.expected;
      RC_ASSERT(pool.frames_in_use() == before);
      node.scribble();
      image.scribble();
      RC_ASSERT(node.intact() && image.intact());
    }
    RC_ASSERT(pool.frames_in_use() == idle);
  });
}

TEST_CASE("zeros written to fresh memory take no frames") {
  FramePool pool;
  Memory memory(pool, size);
  const std::size_t before = pool.frames_in_use();
  memory.write(100, std::vector<u8>(2 * frame_size));
  CHECK(pool.frames_in_use() == before);
}

}  // namespace
}  // namespace lazuli::test

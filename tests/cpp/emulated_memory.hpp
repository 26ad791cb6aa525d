// Memory that is kept apart from the host's, as a GPU's is. A read is a segmentation fault if the
// host makes it, or if device code makes it just past the end of an upload.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <vector>

namespace bc::gpu {

class EmulatedMemory {
 public:
  std::shared_ptr<const void> upload(const void* data, std::size_t bytes) {
    if (bytes == 0) return nullptr;  // as cudaMalloc does
    const auto pages = std::make_shared<Pages>(data, bytes);
    uploads_.push_back(pages);
    return {pages, pages->data()};
  }

  // Device code may be given no pointer but null or the start of an upload that is still held.
  void require_uploaded(const void* pointer) const {
    const auto starts_there = [&](const std::weak_ptr<Pages>& upload) {
      const auto pages = upload.lock();
      return pages && pages->data() == pointer;
    };
    if (pointer != nullptr && std::none_of(uploads_.begin(), uploads_.end(), starts_there)) {
      throw std::logic_error("The emulated GPU was given memory that is not its own.");
    }
  }

  template <class DeviceCode>
  void open_to(DeviceCode run) const {
    protect(PROT_READ);
    run();
    protect(PROT_NONE);
  }

 private:
  // The data ends where a page begins that can never be read.
  class Pages {
   public:
    Pages(const void* data, std::size_t bytes)
        : bytes_(bytes), usable_((bytes + page_ - 1) / page_ * page_) {
      first_ = mmap(nullptr, usable_ + page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (first_ == MAP_FAILED) throw std::bad_alloc();
      protect(PROT_READ | PROT_WRITE);
      std::memcpy(this->data(), data, bytes);
      protect(PROT_NONE);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() { munmap(first_, usable_ + page_); }

    [[nodiscard]] void* data() const { return static_cast<char*>(first_) + usable_ - bytes_; }
    void protect(int access) const { mprotect(first_, usable_, access); }

   private:
    std::size_t page_ = sysconf(_SC_PAGESIZE);
    std::size_t bytes_;
    std::size_t usable_;
    void* first_;
  };

  void protect(int access) const {
    for (const auto& upload : uploads_) {
      if (const auto pages = upload.lock()) pages->protect(access);
    }
  }

  std::vector<std::weak_ptr<Pages>> uploads_;
};

}  // namespace bc::gpu

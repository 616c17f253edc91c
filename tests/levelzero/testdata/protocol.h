// What the stand-in driver and its executor share: an arena, mapped at one
// address in both, and requests over a socket, each answered by a reply.
#pragma once
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>

// Device memory comes first, and then as much that the host may touch.
#define DEVICE_BYTES (1ull << 40)
#define ARENA_BYTES (2 * DEVICE_BYTES)

enum { SOCKET_FD = 3, ARENA_FD = 4, MAX_PARAMETERS = 512, MAX_VALUE = 256, MAX_TEXT = 4096 };

enum parameter_kind { BY_VALUE, BY_ADDRESS, LOCAL_SIZE, IMAGE, SAMPLER };

// The values of the last two kinds, in OpenCL's terms. An image's rows have no gaps.
struct image_value {
  void *pixels;
  uint32_t type, order, channel_type, writable;
  uint64_t width, height, depth, layers;
};

struct sampler_value {
  uint32_t normalized, addressing, filter;
};

struct parameter {
  enum parameter_kind kind;
  uint64_t size;
  union {
    char value[MAX_VALUE];
    void *address;  // or, until a launch, the handle of an image or a sampler
    struct image_value image;
    struct sampler_value sampler;
  };
  struct image *held;  // by a launch
};

// BUILD is followed by size bytes of SPIR-V, and LAUNCH by size parameters.
struct request {
  enum { BUILD, RELEASE, LAUNCH } verb;
  uint64_t program, size;
  uint64_t offset[3], global[3], local[3];
  char text[MAX_TEXT];  // the options, or the kernel's name
};

struct reply {
  int failed;
  uint64_t program;
  char log[MAX_TEXT];
};

static inline int map_arena(void *at, int fd) {
  return mmap(at, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) == at;
}

static inline int send_all(int fd, const void *data, size_t size) {
  for (ssize_t n; size > 0; data = (const char *)data + n, size -= n)
    if ((n = send(fd, data, size, MSG_NOSIGNAL)) <= 0) return 0;
  return 1;
}

static inline int receive_all(int fd, void *data, size_t size) {
  for (ssize_t n; size > 0; data = (char *)data + n, size -= n)
    if ((n = recv(fd, data, size, 0)) <= 0) return 0;
  return 1;
}

// Under tests/amd/emulate, the stand-in for HIP has real code objects run by another
// process, $STANDIN_EMULATOR. All memory then lies in an arena, which is that process's
// file 3, and which both map at one address.
//
// A request is a line: the address and size of a code object and then, for a launch, the
// address of the arguments, the groups, their size and the dynamic local bytes. The
// answer, once that is done, is a line with the size of the kernel's arguments.
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define ARENA ((char *)(1ul << 44))
#define ARENA_BYTES (1ul << 38)

static int arena_file;

// new_memory never gives the same addresses twice.
static char *new_memory(size_t size) {
  static char *next;
  if (!next) {
    arena_file = memfd_create("arena", MFD_CLOEXEC);
    if (ftruncate(arena_file, ARENA_BYTES) != 0)
      return MAP_FAILED;
    next = ARENA;
  }
  char *bytes = mmap(next, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, arena_file, next - ARENA);
  next += (size + 4095) & -4096ul;
  return bytes;
}

static FILE *start_emulator(pid_t *process) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], 0);
  posix_spawn_file_actions_adddup2(&files, ends[1], 1);
  posix_spawn_file_actions_adddup2(&files, arena_file, 3);
  posix_spawn(process, "/bin/sh", &files, NULL, (char *[]){"sh", "-c", getenv("STANDIN_EMULATOR"), NULL}, environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  return fdopen(ends[0], "r");
}

// ask_emulator returns zero if the emulator has died. The next request starts another.
static size_t ask_emulator(const char *request) {
  static FILE *emulator;
  static pid_t process;
  if (!emulator)
    emulator = start_emulator(&process);
  char answer[32];
  send(fileno(emulator), request, strlen(request), MSG_NOSIGNAL);
  if (fgets(answer, sizeof answer, emulator))
    return strtoul(answer, NULL, 10);
  fputs("emulator: cannot run a kernel: it died\n", stderr);
  fclose(emulator);
  waitpid(process, NULL, 0);
  emulator = NULL;
  return 0;
}

static char *in_arena(const void *bytes, size_t size) { return memcpy(new_memory(size), bytes, size); }

// describe_code returns the start of every request about a code object.
static char *describe_code(const Elf64_Ehdr *code) {
  size_t size = code->e_shoff + code->e_shnum * code->e_shentsize;
  char *request;
  return asprintf(&request, "%zu %zu", (size_t)in_arena(code, size), size) < 0 ? NULL : request;
}

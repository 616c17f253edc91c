// The exported entry points, and the dispatch table that every handle starts with.
#include "boundary.h"

enum { CL_OUT_OF_HOST_MEMORY = -6 };

#define EACH_1(f) f(0)
#define EACH_2(f) EACH_1(f), f(1)
#define EACH_3(f) EACH_2(f), f(2)
#define EACH_4(f) EACH_3(f), f(3)
#define EACH_5(f) EACH_4(f), f(4)
#define EACH_6(f) EACH_5(f), f(5)
#define EACH_7(f) EACH_6(f), f(6)
#define EACH_8(f) EACH_7(f), f(7)
#define EACH_9(f) EACH_8(f), f(8)
#define EACH_10(f) EACH_9(f), f(9)
#define EACH_11(f) EACH_10(f), f(10)
#define EACH_12(f) EACH_11(f), f(11)
#define EACH_13(f) EACH_12(f), f(12)
#define EACH_14(f) EACH_13(f), f(13)
#define EACH_15(f) EACH_14(f), f(14)
#define EACH_16(f) EACH_15(f), f(15)
#define EACH_0(f)
#define PARAMETER(i) uintptr_t word##i
#define ARGUMENT(i) word##i

typedef enum { STATUS, CREATE, POINTER } returns;

static uintptr_t serve(int index, returns kind, const uintptr_t *words, int count) {
	gocl_call call = {.words = words, .index = index, .code = CL_OUT_OF_HOST_MEMORY};
	gocl_enter(&call);
	if (kind == CREATE && words[count - 1] != 0)
		*(int32_t *)words[count - 1] = call.code;
	return kind == STATUS ? (uintptr_t)call.code : call.result;
}

#define ENTRY(index, name, kind, count) \
	uintptr_t name(EACH_##count(PARAMETER)) { \
		const uintptr_t words[] = {EACH_##count(ARGUMENT)}; \
		return serve(index, kind, words, count); \
	}
#include "entries.h"
#undef ENTRY

// The extension functions follow the slots that a loader knows. Go links with
// -Bsymbolic, without which these names would mean the loader's own functions.
static void *const table[] = {
#define ENTRY(index, name, kind, count) name,
#include "entries.h"
};

static void *const *const own_platform = table;
static uintptr_t platform = (uintptr_t)&own_platform;

uintptr_t gocl_platform(void) { return platform; }
void gocl_inherit_platform(uintptr_t handle) { platform = handle; }
uintptr_t gocl_dispatch_table(void) { return (uintptr_t)table; }
uintptr_t gocl_entry_address(int index) { return (uintptr_t)table[index]; }

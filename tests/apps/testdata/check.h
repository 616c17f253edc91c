// How the C++ programs report their results.
#include <cstdio>

inline int failures;

#define CHECK(...) ((__VA_ARGS__) ? 0 : (failures++, std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))

inline int verdict() {
    std::puts(failures ? "wrong" : "all right");
    return failures != 0;
}

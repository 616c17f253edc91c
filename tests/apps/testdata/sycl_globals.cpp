// SYCL's device globals. They are apart from sycl.cpp because DPC++ copies them into
// each of that program's images, and then cannot tell which copy the host means.
#include <sycl/sycl.hpp>

#include "check.h"

namespace experimental = sycl::ext::oneapi::experimental;
experimental::device_global<int[4]> anywhere;
experimental::device_global<int, decltype(experimental::properties(experimental::device_image_scope))> inImage;

int main() {
    sycl::queue q;
    int values[4] = {1, 2, 3, 4}, sum = 100;
    q.copy(values, anywhere).wait();
    q.copy(&sum, inImage).wait();
    q.single_task([] { inImage += anywhere[1] + anywhere[3]++; }).wait();
    q.copy(inImage, &sum).wait();
    q.copy(anywhere, values).wait();
    CHECK(sum == 106);
    CHECK(values[3] == 5);
    return verdict();
}

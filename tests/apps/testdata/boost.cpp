// Compares Boost.Compute's algorithms with the standard library's.
#define CL_TARGET_OPENCL_VERSION 120
#include <algorithm>
#include <boost/compute.hpp>
#include <numeric>
#include <random>

#include "check.h"

namespace compute = boost::compute;
using compute::_1;

template <class T> std::vector<T> fetch(const compute::vector<T> &v) {
    std::vector<T> host(v.size());
    compute::copy(v.begin(), v.end(), host.begin());
    return host;
}

int main() {
    std::vector<int> host(300007), want(host.size());
    std::mt19937 random;
    for (int &n : host) n = random() % 2001 - 1000;
    compute::vector<int> in(host.begin(), host.end()), out(host.size());

    int sum;
    compute::reduce(in.begin(), in.end(), &sum);
    CHECK(sum == std::accumulate(host.begin(), host.end(), 0));
    CHECK(compute::count_if(in.begin(), in.end(), _1 > 5) == std::count_if(host.begin(), host.end(), [](int n) { return n > 5; }));
    CHECK(*compute::max_element(in.begin(), in.end()) == *std::max_element(host.begin(), host.end()));
    CHECK(compute::find(in.begin(), in.end(), 77) - in.begin() == std::find(host.begin(), host.end(), 77) - host.begin());

    compute::inclusive_scan(in.begin(), in.end(), out.begin());
    std::partial_sum(host.begin(), host.end(), want.begin());
    CHECK(fetch(out) == want);

    compute::transform(in.begin(), in.end(), out.begin(), _1 * _1 - 3);
    std::transform(host.begin(), host.end(), want.begin(), [](int n) { return n * n - 3; });
    CHECK(fetch(out) == want);

    // A CPU device would otherwise get only the merge sort.
    out = in;
    compute::detail::radix_sort(out.begin(), out.end(), compute::system::default_queue());
    compute::sort(in.begin(), in.end());
    std::sort(host.begin(), host.end());
    CHECK(fetch(in) == host && fetch(out) == host);

    in.erase(compute::unique(in.begin(), in.end()), in.end());
    host.erase(std::unique(host.begin(), host.end()), host.end());
    compute::reverse(in.begin(), in.end());
    std::reverse(host.begin(), host.end());
    CHECK(fetch(in) == host);
    return verdict();
}

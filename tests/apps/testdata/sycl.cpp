// A tour of SYCL 2020, for DPC++'s OpenCL adapter.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sycl/sycl.hpp>

#include "check.h"

using namespace sycl;
constexpr int n = 1024, groupSize = 64;

// holds reports whether each of n values is what a function gives for its index.
template <class Values, class Want> bool holds(const Values &values, Want want) {
    for (int i = 0; i < n; i++)
        if (values[i] != want(i)) return false;
    return true;
}

void selection(queue &q) {
    device d = q.get_device();
    auto listed = d.get_platform().get_devices();
    CHECK(d.get_backend() == backend::opencl && std::count(listed.begin(), listed.end(), d) == 1);
    CHECK(device([&](const device &candidate) { return candidate == d ? 1 : -1; }) == d);
    context own(d);
    queue ordered(own, d, {property::queue::in_order(), property::queue::enable_profiling()});
    int *p = malloc_shared<int>(1, ordered);
    ordered.single_task([=] { *p = 6; });
    event last = ordered.single_task([=] { *p *= 7; });
    last.wait();
    CHECK(*p == 42 && last.get_profiling_info<info::event_profiling::command_end>() >=
                          last.get_profiling_info<info::event_profiling::command_start>());
    free(p, ordered);
}

void errors(queue &q) {
    size_t caught = 0;
    queue handled(q.get_device(), [&](exception_list list) { caught += list.size(); });
    handled.submit([](handler &h) { h.host_task([] { throw std::runtime_error("expected"); }); });
    handled.wait_and_throw();
    CHECK(caught == 1);
    try {
        q.parallel_for(nd_range<1>(1 << 20, 1 << 20), [](nd_item<1>) {}).wait();
    } catch (const exception &e) {
        caught += e.code() == errc::nd_range;
    }
    CHECK(caught == 2);
}

void buffers(queue &q) {
    std::vector<int> host(n);
    {
        buffer<int> flat(host);
        auto square = flat.reinterpret<int, 2>(range(32, 32));
        auto cube = flat.reinterpret<int, 3>(range(4, 16, 16));
        q.submit([&](handler &h) { accessor a(flat, h, write_only, no_init); h.parallel_for(n, [=](id<1> i) { a[i] = i; }); });
        q.submit([&](handler &h) { accessor a(square, h); h.parallel_for(range(32, 32), [=](item<2> i) { a[i] += i[0]; }); });
        q.submit([&](handler &h) { accessor a(cube, h); h.parallel_for(range(4, 16, 16), [=](item<3> i) { a[i] += i[2]; }); });
        CHECK(host_accessor(flat)[33] == 35);
    }
    CHECK(holds(host, [](int i) { return i + i / 32 + i % 16; }));
}

void sharedMemory(queue &q, int *out) {
    int *onDevice = malloc_device<int>(n, q), *onHost = malloc_host<int>(n, q);
    struct Indirect { int *from; } *indirect = malloc_shared<Indirect>(1, q);
    indirect->from = onHost;
    std::iota(onHost, onHost + n, 0);
    event filled = q.fill(onDevice, 5, n);
    event added = q.parallel_for(n, filled, [=](id<1> i) { onDevice[i] += indirect->from[i]; });
    q.memcpy(out, onDevice, n * sizeof *out, added).wait();
    CHECK(holds(out, [](int i) { return i + 5; }) && get_pointer_type(onDevice + 1, q.get_context()) == usm::alloc::device);
    free(onDevice, q), free(onHost, q), free(indirect, q);
}

void localMemory(queue &q, int *out) {
    q.submit([&](handler &h) {
        local_accessor<int> tile(groupSize, h);
        h.parallel_for(nd_range<1>(n, groupSize), [=](nd_item<1> i) {
            tile[i.get_local_id(0)] = i.get_global_id(0);
            group_barrier(i.get_group());
            out[i.get_global_id(0)] = tile[groupSize - 1 - i.get_local_id(0)];
        });
    }).wait();
    CHECK(holds(out, [](int i) { return i ^ (groupSize - 1); }));
    q.submit([&](handler &h) {
        h.parallel_for_work_group(range(n / groupSize), range(groupSize), [=](group<1> g) {
            int shared = 3 * g.get_group_id(0);
            g.parallel_for_work_item([&](h_item<1> i) { out[i.get_global_id(0)] = shared; });
        });
    }).wait();
    CHECK(holds(out, [](int i) { return i / groupSize * 3; }));
}

void groups(queue &q, int *out) {
    q.parallel_for(nd_range<1>(n, groupSize), [=](nd_item<1> i) {
        group<1> g = i.get_group();
        sub_group s = i.get_sub_group();
        int id = i.get_local_id(0), lane = s.get_local_linear_id(), lanes = s.get_local_linear_range();
        bool right = reduce_over_group(g, id, plus<>()) == groupSize * (groupSize - 1) / 2;
        right &= exclusive_scan_over_group(g, 2.0f, plus<>()) == 2 * id;
        right &= group_broadcast(g, id, 9) == 9;
        right &= any_of_group(g, id == 3) & !all_of_group(s, lane == 1);
        right &= reduce_over_group(s, lane, maximum<>()) == lanes - 1;
        right &= inclusive_scan_over_group(s, 1 << lane % 8, bit_or<>()) == (2 << sycl::min(lane, 7)) - 1;
        right &= permute_group_by_xor(s, double(id), 1) == (id ^ 1);
        right &= (shift_group_left(s, id, 1) == id + 1) | (lane == lanes - 1);
        right &= select_from_group(s, int2(id, lane), 2).y() == 2;
        out[i.get_global_id(0)] = right;
    }).wait();
    CHECK(holds(out, [](int) { return 1; }));
}

void reductionsAndAtomics(queue &q, int *out) {
    float *real = malloc_shared<float>(2, q);
    real[0] = real[1] = out[0] = out[1] = out[2] = 0;
    q.parallel_for(range(n), reduction(out, plus<>()), reduction(real, maximum<>()), [=](id<1> i, auto &sum, auto &most) {
        sum += i;
        most.combine(i % 100);
    }).wait();
    q.parallel_for(n, [=](id<1> i) {
        using Int = atomic_ref<int, memory_order::relaxed, memory_scope::device>;
        Int(out[1]).fetch_max(i);
        Int counter(out[2]);
        for (int seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 2);) {}
        atomic_ref<float, memory_order::acq_rel, memory_scope::device>(real[1]) += 0.5f;
    }).wait();
    CHECK(out[0] == n * (n - 1) / 2 && real[0] == 99 && out[1] == n - 1 && out[2] == 2 * n && real[1] == n / 2);
    free(real, q);
}

void maths(queue &q, int *out) {
    q.parallel_for(n, [=](id<1> i) {
        float x = 1 + int(i) / 100.0f;
        float4 v = sycl::exp(sycl::log(float4(x)));
        out[i] = sycl::fabs(v.z() - x) < 1e-4f && sycl::fabs(sycl::hypot(std::sin(x), std::cos(x)) - 1) < 1e-5f && half(int(i)) == int(i);
    }).wait();
    CHECK(holds(out, [](int) { return 1; }));
}

struct Line { int slope; double offset; };
constexpr specialization_id<int> factor(1);
constexpr specialization_id<Line> line(Line{0, 0});
class Specialised;

void bundles(queue &q, int *out) {
    kernel_id name = get_kernel_id<Specialised>();
    for (int value : {2, 3}) {
        auto input = get_kernel_bundle<bundle_state::input>(q.get_context(), {name});
        input.set_specialization_constant<factor>(value);
        input.set_specialization_constant<line>({5, 7});
        auto built = value == 2 ? build(input) : link(compile(input));
        CHECK(built.get_kernel(name).get_info<info::kernel_device_specific::work_group_size>(q.get_device()) >= groupSize);
        q.submit([&](handler &h) {
            h.use_kernel_bundle(built);
            h.parallel_for<Specialised>(n, [=](id<1> i, kernel_handler k) {
                Line l = k.get_specialization_constant<line>();
                out[i] = k.get_specialization_constant<factor>() * (l.slope * int(i) + l.offset);
            });
        }).wait();
        CHECK(holds(out, [&](int i) { return value * (5 * i + 7); }));
    }
}

int main() {
    queue q;
    int *out = malloc_shared<int>(n, q);
    for (auto part : {selection, errors, buffers}) part(q);
    for (auto part : {sharedMemory, localMemory, groups, reductionsAndAtomics, maths, bundles}) part(q, out);
    free(out, q);
    return verdict();
}

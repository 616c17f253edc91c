// SYCL's libraries, and the parts of C++'s that DPC++ links into kernels.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstring>

#include "check.h"

using namespace sycl;

constexpr int count = 4096;

// Each case starts with every element of these shared arrays equal to its index.
struct Arrays {
    int *p;
    float *f;
    double *d;
};

struct Mixed {
    int a;
    bool b;
    char c[3];
};

bool streamOutput(queue &q, Arrays) {
    q.submit([&](handler &h) {
         stream s(1024, 128, h);
         h.single_task([=] { s << "hello " << 1.5f << " " << 42 << int2(1, 2) << endl; });
     }).wait();
    return true; // the caller looks for the text
}

bool standardMaths(queue &q, Arrays shared) {
    auto *f = shared.f;
    q.parallel_for(64, [=](id<1> i) {
         f[i] = std::sin(f[i]) + std::erf(f[i]) + std::ldexp(1.f, 2) + std::round(f[i]);
     }).wait();
    return std::abs(f[3] - (std::sin(3.f) + std::erf(3.f) + 7)) < 1e-5;
}

bool complexNumbers(queue &q, Arrays shared) {
    auto *f = shared.f;
    auto *d = shared.d;
    q.single_task([=] {
         std::complex<double> a(f[1], f[2]);
         a = std::exp(a) / a * a;
         d[0] = a.real();
         d[1] = std::abs(a);
     }).wait();
    return std::abs(d[1] - std::exp(1.)) < 1e-9;
}

bool assertions(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.parallel_for(8, [=](id<1> i) {
         assert(p[i] == (int)i);
         p[i] = 0;
     }).wait();
    return p[7] == 0;
}

bool narrowFloats(queue &q, Arrays shared) {
    auto *f = shared.f;
    q.parallel_for(8, [=](id<1> i) {
         half h = f[i];
         vec<half, 4> v(h);
         ext::oneapi::bfloat16 b = f[i] + 0.5f;
         f[i] = float((v * v).x()) + sycl::sqrt(h * h) + float(b);
     }).wait();
    return f[3] == 15.5f;
}

bool vectors(queue &q, Arrays shared) {
    auto *p = shared.p;
    auto *f = shared.f;
    q.parallel_for(8, [=](id<1> i) {
         float4 v;
         v.load(i, multi_ptr<const float, access::address_space::global_space>(f + 64));
         int4 w = v.convert<int, rounding_mode::rte>();
         marray<int, 5> m(w.x());
         m += 1;
         p[i] = m[4] + w.swizzle<3, 2>().x() + any(w > 3);
     }).wait();
    return p[1] == 69 + 71 + 1;
}

bool hierarchy(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.submit([&](handler &h) {
         h.parallel_for_work_group(range<1>(4), range<1>(16), [=](group<1> g) {
             int s[16];
             private_memory<int> m(g);
             g.parallel_for_work_item([&](h_item<1> i) { m(i) = s[i.get_local_id(0)] = p[i.get_global_id(0)]; });
             g.parallel_for_work_item([&](h_item<1> i) { p[i.get_global_id(0)] = s[15 - i.get_local_id(0)] + m(i); });
         });
     }).wait();
    return p[17] == 47;
}

bool jointAlgorithms(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> i) {
         auto g = i.get_group();
         int s = joint_reduce(g, p, p + 100, plus<>());
         joint_inclusive_scan(g, p, p + 100, p + 200, maximum<>());
         bool b = joint_any_of(g, p, p + 100, [](int x) { return x == 77; });
         int m = reduce_over_group(g, (int)(i.get_local_id(0) < 3) + 1, multiplies<>());
         int x = reduce_over_group(g, 1 << (i.get_local_id(0) & 3), bit_or<>());
         Mixed z{(int)i.get_local_id(0), true, {1, 2, 3}};
         z = group_broadcast(g, z, 5);
         z = select_from_group(i.get_sub_group(), z, 1);
         if (g.leader())
             p[400] = s + b + m + x + z.a;
     }).wait();
    return p[400] == 4950 + 1 + 8 + 15 + 5 && p[299] == 99;
}

bool asynchronousCopy(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.submit([&](handler &h) {
         local_accessor<int> l(32, h);
         h.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> i) {
             auto e = i.async_work_group_copy(
                 l.get_multi_ptr<access::decorated::yes>(),
                 address_space_cast<access::address_space::global_space, access::decorated::yes>(p + 32), 32);
             i.wait_for(e);
             p[i.get_local_id(0)] = l[31 - i.get_local_id(0)];
         });
     }).wait();
    return p[0] == 63;
}

bool subGroupShuffles(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> i) {
         auto sg = i.get_sub_group();
         auto m = ext::oneapi::group_ballot(sg, i.get_local_id(0) & 1);
         int x = shift_group_left(sg, p[i.get_local_id(0)], 1) + permute_group_by_xor(sg, 1.0 * i.get_local_id(0), 1) +
                 shift_group_right(sg, (short)1, 0);
         p[100 + i.get_local_id(0)] = x + m.count() * 2 / sg.get_local_linear_range();
     }).wait();
    return p[100] == 4;
}

bool groupMemory(queue &q, Arrays shared) {
    auto *p = shared.p;
    q.parallel_for(nd_range<1>(32, 16), [=](nd_item<1> i) {
         auto s = ext::oneapi::group_local_memory<int[16]>(i.get_group());
         (*s)[i.get_local_id(0)] += i.get_global_id(0);
         group_barrier(i.get_group());
         p[i.get_global_id(0)] = (*s)[0];
     }).wait();
    return p[20] == 16;
}

bool standardAlgorithms(queue &q, Arrays shared) {
    auto *p = shared.p;
    auto *f = shared.f;
    q.single_task([=] {
         std::array<int, 9> a;
         std::memcpy(a.data(), p + p[3], sizeof a);
         std::memset(p, 0, p[8]);
         std::rotate(a.begin(), a.begin() + p[2], a.end());
         p[50] = a[0] + bit_cast<int>(f[0]) + popcount(a[1]) + std::min(a[2], 4);
     }).wait();
    return p[50] == 5 + 2 + 4 && p[1] == 0;
}

bool floatAtomics(queue &q, Arrays shared) {
    auto *f = shared.f;
    auto *d = shared.d;
    d[0] = 0;
    f[0] = 9;
    q.parallel_for(100, [=](id<1> i) {
         atomic_ref<double, memory_order::relaxed, memory_scope::device>(d[0]) += 1;
         atomic_ref<float, memory_order::acq_rel, memory_scope::system>(f[0]).fetch_min(i[0] + 1.f);
         atomic_fence(memory_order::seq_cst, memory_scope::device);
     }).wait();
    return d[0] == 100 && f[0] == 1;
}

bool hostTask(queue &q, Arrays shared) {
    auto *p = shared.p;
    auto e = q.fill(p, 7, 100);
    e = q.submit([&](handler &h) {
        h.depends_on(e);
        h.host_task([=] { p[1]++; });
    });
    q.prefetch(p, 400);
    q.mem_advise(p, 400, 0);
    q.copy(p, p + 200, 100, e).wait();
    q.ext_oneapi_submit_barrier().wait();
    return p[201] == 8;
}

bool spanReduction(queue &q, Arrays shared) {
    auto *p = shared.p;
    auto *f = shared.f;
    p[4000] = p[4001] = 0;
    f[4000] = 0;
    q.parallel_for(range<2>(30, 7), reduction(span<int, 2>(p + 4000, 2), plus<>()), reduction(f + 4000, maximum<>()),
                   [=](item<2> i, auto &s, auto &m) {
                       s[i[0] & 1] += 1;
                       m.combine(i[1]);
                   })
        .wait();
    return p[4001] == 105 && f[4000] == 6;
}

bool sampledImage(queue &q, Arrays shared) {
    auto *f = shared.f;
    std::vector<float4> px(16, float4(2));
    {
        image<2> im(px.data(), image_channel_order::rgba, image_channel_type::fp32, range<2>(4, 4));
        q.submit([&](handler &h) {
             auto a = im.get_access<float4, access::mode::read>(h);
             sampler s(coordinate_normalization_mode::unnormalized, addressing_mode::clamp, filtering_mode::nearest);
             h.single_task([=] { f[0] = a.read(int2(1, 1), s).y(); });
         }).wait();
    }
    return f[0] == 2;
}

int main() {
    queue q;
    Arrays shared{malloc_shared<int>(count, q), malloc_shared<float>(count, q), malloc_shared<double>(count, q)};
    auto passes = [&](bool (*test)(queue &, Arrays)) {
        for (int i = 0; i < count; i++)
            shared.d[i] = shared.f[i] = shared.p[i] = i;
        return test(q, shared);
    };
    CHECK(passes(streamOutput));
    CHECK(passes(standardMaths));
    CHECK(passes(complexNumbers));
    CHECK(passes(assertions));
    CHECK(passes(narrowFloats));
    CHECK(passes(vectors));
    CHECK(passes(hierarchy));
    CHECK(passes(jointAlgorithms));
    CHECK(passes(asynchronousCopy));
    CHECK(passes(subGroupShuffles));
    CHECK(passes(groupMemory));
    CHECK(passes(standardAlgorithms));
    CHECK(passes(floatAtomics));
    CHECK(passes(hostTask));
    CHECK(passes(spanReduction));
    CHECK(passes(sampledImage));
    return verdict();
}

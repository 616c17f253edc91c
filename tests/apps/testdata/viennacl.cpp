// Has ViennaCL solve and multiply, and checks the results on the host.
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <cmath>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

#include "check.h"

using Sparse = std::vector<std::map<unsigned, double>>;

// solves reports whether a x = 1.
bool solves(const Sparse &a, const viennacl::vector<double> &solution) {
    std::vector<double> x(a.size());
    viennacl::copy(solution, x);
    return std::all_of(a.begin(), a.end(), [&](const auto &row) {
        double sum = 0;
        for (auto [column, value] : row) sum += value * x[column];
        return std::abs(sum - 1) < 1e-4;
    });
}

void poisson() {
    const unsigned side = 100, n = side * side;
    Sparse host(n);
    for (unsigned i = 0; i < n; i++) {
        host[i][i] = 4;
        if (i % side) host[i][i - 1] = host[i - 1][i] = -1;
        if (i >= side) host[i][i - side] = host[i - side][i] = -1;
    }
    viennacl::compressed_matrix<double> a;
    viennacl::copy(host, a);
    viennacl::vector<double> ones = viennacl::scalar_vector<double>(n, 1);
    CHECK(solves(host, viennacl::linalg::solve(a, ones, viennacl::linalg::cg_tag(1e-10, 1000))));
    CHECK(solves(host, viennacl::linalg::solve(a, ones, viennacl::linalg::bicgstab_tag(1e-10, 1000))));
}

// product uses small integers, whose sums are exact in any order.
void product() {
    const int n = 200;
    std::vector<std::vector<float>> host(n, std::vector<float>(n)), got = host, want = host;
    for (int i = 0; i < n * n; i++) host[i / n][i % n] = i * 7 % 11 - 5;
    for (int i = 0; i < n * n; i++)
        for (int k = 0; k < n; k++) want[i / n][i % n] += host[i / n][k] * host[i % n][k];
    viennacl::matrix<float> a(n, n);
    viennacl::copy(host, a);
    viennacl::matrix<float> c = viennacl::linalg::prod(a, viennacl::trans(a));
    viennacl::copy(c, got);
    CHECK(got == want);
}

int main() {
    poisson();
    product();
    return verdict();
}

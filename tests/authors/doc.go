// Package authors tests what gocl offers those who write kernels: the checker, the reports of faults, and gdb.
package authors

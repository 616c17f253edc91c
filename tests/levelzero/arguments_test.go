package levelzero

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func TestNullBufferFollowsARealOne(t *testing.T) {
	for _, device := range []string{oldSkylake, oldArc} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				p, out := d.Build("kernel void k(global int *in, global int *out) { *out += in ? *in : 100; }", ""), []int32{0}
				p.Run("k", kerneltest.Items(1, 1), []int32{5}, out)
				if p.Run("k", kerneltest.Items(1, 1), (*cl.Mem)(nil), out); out[0] != 105 {
					d.Errorf("got %d", out[0])
				}
			})
		})
	}
}

func TestLocalArgumentTakesAllThatIsLeft(t *testing.T) {
	const source = `kernel void k(global int *out, local int *rest) {
		local int own[2];
		size_t i = get_local_id(0);
		own[i] = out[i], rest[i] = 10 * out[i];
		barrier(CLK_LOCAL_MEM_FENCE);
		out[i] = own[1 - i] + rest[i];
	}`
	onStandIn(t, tigerLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			for _, p := range []kerneltest.Program{d.Build(source, ""), d.Load(oracle.Ocloc(t, []byte(source), "tgllp", "--format", "zebin"))} {
				all, _ := d.Device.Info(cl.DeviceLocalMemSize)
				own, _ := p.Kernel("k").GroupInfo(d.Device, cl.KernelLocalMemSize)
				out := []int32{1, 2}
				p.Run("k", kerneltest.Items(2, 2), out, cl.LocalMemory(all.(uint64)-own.(uint64)))
				if !slices.Equal(out, []int32{12, 21}) || own.(uint64) != 1024 {
					d.Errorf("got %v, from a kernel that takes %d bytes", out, own)
				}
			}
		})
	})
}

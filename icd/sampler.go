package icd

import "gocl/cl"

func clCreateSampler(context *cl.Context, normalized, addressing, filter uint32) (*cl.Sampler, error) {
	if normalized > cl.True {
		return nil, cl.Errorf(cl.InvalidValue, "normalized_coords is %d", normalized)
	}
	return context.NewSampler(normalized == cl.True, addressing, filter)
}

func clCreateSamplerWithProperties(context *cl.Context, properties cl.Properties) (*cl.Sampler, error) {
	return context.NewSamplerWithProperties(properties)
}

func clRetainSampler(sampler *cl.Sampler) error { return sampler.Retain() }

func clReleaseSampler(sampler *cl.Sampler) error { return sampler.Release() }

func clGetSamplerInfo(sampler *cl.Sampler, param uint32, out answer) error {
	return out.write(sampler.Info(param))
}

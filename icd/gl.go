package icd

import "gocl/cl"

func clGetGLContextInfoKHR(properties cl.Properties, param uint32, out answer) error {
	return out.write(thePlatform().GLContextInfo(properties, param))
}

func clCreateFromGLBuffer(context *cl.Context, flags uint64, buffer uint32) (*cl.Mem, error) {
	return context.NewBufferFromGL(flags, buffer)
}

func clCreateFromGLTexture(context *cl.Context, flags uint64, target uint32, level int32, texture uint32) (*cl.Mem, error) {
	return context.NewImageFromGLTexture(flags, target, level, texture)
}

func clCreateFromGLRenderbuffer(context *cl.Context, flags uint64, renderbuffer uint32) (*cl.Mem, error) {
	return context.NewImageFromGLRenderbuffer(flags, renderbuffer)
}

func clGetGLObjectInfo(mem *cl.Mem, kindOut, nameOut *uint32) error {
	kind, name, err := mem.GLObject()
	if err == nil {
		store(kindOut, kind)
		store(nameOut, name)
	}
	return err
}

func clGetGLTextureInfo(mem *cl.Mem, param uint32, out answer) error {
	if out.value == nil && out.sizeOut == nil {
		return isNull("each of param_value and param_value_size_ret")
	}
	return out.write(mem.GLTextureInfo(param))
}

func clEnqueueAcquireGLObjects(queue *cl.Queue, mems []*cl.Mem, s cl.Sync) error {
	return queue.AcquireGL(mems, s)
}

func clEnqueueReleaseGLObjects(queue *cl.Queue, mems []*cl.Mem, s cl.Sync) error {
	return queue.ReleaseGL(mems, s)
}

func clCreateEventFromGLsyncKHR(context *cl.Context, sync uintptr) (*cl.Event, error) {
	return context.NewEventFromGL(sync)
}

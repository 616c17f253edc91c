package opencl

// #include <CL/cl.h>
import "C"

import "unsafe"

// Memory is a cl_mem: a buffer or an image.
type Memory struct{ id C.cl_mem }

// NewBuffer creates a read-write buffer with undefined contents.
func (c Context) NewBuffer(size int) (Memory, error) {
	var code C.cl_int
	id := C.clCreateBuffer(c.id, C.CL_MEM_READ_WRITE, C.size_t(size), nil, &code)
	return Memory{id}, check("clCreateBuffer", code)
}

// BufferFrom creates a read-write buffer that starts as a copy of data.
func (c Context) BufferFrom(data []byte) (Memory, error) {
	var code C.cl_int
	id := C.clCreateBuffer(c.id, C.CL_MEM_READ_WRITE|C.CL_MEM_COPY_HOST_PTR, C.size_t(len(data)), address(data), &code)
	return Memory{id}, check("clCreateBuffer", code)
}

// Format is an image's channel order and type.
type Format struct{ Order, Type uint32 }

// Formats that every implementation of OpenCL 2.0 or later with images has.
var (
	RGBA8     = Format{C.CL_RGBA, C.CL_UNORM_INT8}
	RGBAHalf  = Format{C.CL_RGBA, C.CL_HALF_FLOAT}
	RGBAFloat = Format{C.CL_RGBA, C.CL_FLOAT}
	R16       = Format{C.CL_R, C.CL_UNORM_INT16}
	RFloat    = Format{C.CL_R, C.CL_FLOAT}
)

// ImageFrom creates a read-write 2D image that starts as a copy of packed pixels.
func (c Context) ImageFrom(format Format, width, height int, pixels []byte) (Memory, error) {
	var code C.cl_int
	cFormat := C.cl_image_format{C.cl_channel_order(format.Order), C.cl_channel_type(format.Type)}
	shape := C.cl_image_desc{image_type: C.CL_MEM_OBJECT_IMAGE2D, image_width: C.size_t(width), image_height: C.size_t(height)}
	id := C.clCreateImage(c.id, C.CL_MEM_READ_WRITE|C.CL_MEM_COPY_HOST_PTR, &cFormat, &shape, address(pixels), &code)
	return Memory{id}, check("clCreateImage", code)
}

// Release drops the reference to the memory object.
func (m Memory) Release() { C.clReleaseMemObject(m.id) }

// Read copies the start of a buffer into data, and blocks.
func (q Queue) Read(m Memory, data []byte) error {
	return check("clEnqueueReadBuffer",
		C.clEnqueueReadBuffer(q.id, m.id, C.CL_TRUE, 0, C.size_t(len(data)), address(data), 0, nil, nil))
}

// Write copies data to the start of a buffer, and blocks.
func (q Queue) Write(m Memory, data []byte) error {
	return check("clEnqueueWriteBuffer",
		C.clEnqueueWriteBuffer(q.id, m.id, C.CL_TRUE, 0, C.size_t(len(data)), address(data), 0, nil, nil))
}

// Copy enqueues a copy of the first size bytes of a buffer.
func (q Queue) Copy(to, from Memory, size int) error {
	return check("clEnqueueCopyBuffer", C.clEnqueueCopyBuffer(q.id, from.id, to.id, 0, 0, C.size_t(size), 0, nil, nil))
}

// Fill enqueues the filling of the first size bytes of a buffer.
func (q Queue) Fill(m Memory, pattern []byte, size int) error {
	return check("clEnqueueFillBuffer",
		C.clEnqueueFillBuffer(q.id, m.id, address(pattern), C.size_t(len(pattern)), 0, C.size_t(size), 0, nil, nil))
}

// Map maps the first size bytes of a buffer for reading and writing, and blocks.
func (q Queue) Map(m Memory, size int) ([]byte, error) {
	var code C.cl_int
	start := C.clEnqueueMapBuffer(q.id, m.id, C.CL_TRUE, C.CL_MAP_READ|C.CL_MAP_WRITE, 0, C.size_t(size), 0, nil, nil, &code)
	if err := check("clEnqueueMapBuffer", code); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// Unmap enqueues the end of a mapping.
func (q Queue) Unmap(m Memory, mapped []byte) error {
	return check("clEnqueueUnmapMemObject", C.clEnqueueUnmapMemObject(q.id, m.id, address(mapped), 0, nil, nil))
}

// ReadImage copies a 2D image into packed pixels, and blocks.
func (q Queue) ReadImage(m Memory, width, height int, pixels []byte) error {
	origin, region := [3]C.size_t{}, [3]C.size_t{C.size_t(width), C.size_t(height), 1}
	return check("clEnqueueReadImage",
		C.clEnqueueReadImage(q.id, m.id, C.CL_TRUE, &origin[0], &region[0], 0, 0, address(pixels), 0, nil, nil))
}

// WriteImage copies packed pixels into a 2D image, and blocks.
func (q Queue) WriteImage(m Memory, width, height int, pixels []byte) error {
	origin, region := [3]C.size_t{}, [3]C.size_t{C.size_t(width), C.size_t(height), 1}
	return check("clEnqueueWriteImage",
		C.clEnqueueWriteImage(q.id, m.id, C.CL_TRUE, &origin[0], &region[0], 0, 0, address(pixels), 0, nil, nil))
}

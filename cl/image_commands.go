package cl

// Mapping is a mapped region of an image.
type Mapping struct {
	Data
	RowPitch, SlicePitch uint64
}

// checkImage checks the argument called name and a region of its pixels, and returns their box.
func (c *command) checkImage(name string, m *Mem, origin, region [3]uint64) (box, error) {
	if m != nil && m.image == nil {
		return box{}, Errorf(InvalidMemObject, "%s is a buffer, not an image", name)
	}
	if err := firstError(c.checkMem(name, m), checkRegion(region)); err != nil {
		return box{}, err
	}
	im, origin := m.image.level(origin)
	if im == nil {
		code := InvalidMipLevel
		if m.image.smaller == nil {
			code = InvalidValue
		}
		return box{}, Errorf(code, "the origin lies in no level of %s", name)
	}
	if im.Format.Order == DepthStencil {
		return box{}, Errorf(InvalidOperation, "only kernels can use %s, which has depth and stencil", name)
	}
	for i := range region {
		if !within(origin[i], region[i], im.extent[i]) {
			return box{}, Errorf(InvalidValue, "region %d at origin %d leaves %s, whose size is %d", region, origin, name, im.extent)
		}
	}
	b := im.box
	b.offset += origin[0]*im.pixelSize + origin[1]*b.rowPitch + origin[2]*b.slicePitch
	b.size = [3]uint64{region[0] * im.pixelSize, region[1], region[2]}
	return b, nil
}

// ReadImage copies a region of pixels into dst, which has the given pitches.
func (q *Queue) ReadImage(image *Mem, origin, region [3]uint64, rowPitch, slicePitch uint64, dst Data, s Sync) error {
	c := q.newCommand(CommandReadImage)
	return q.enqueue(c, c.imageWithHost(image, origin, region, rowPitch, slicePitch, reads, dst), s)
}

// WriteImage copies a region of pixels from src, which has the given pitches.
func (q *Queue) WriteImage(image *Mem, origin, region [3]uint64, rowPitch, slicePitch uint64, src Data, s Sync) error {
	c := q.newCommand(CommandWriteImage)
	return q.enqueue(c, c.imageWithHost(image, origin, region, rowPitch, slicePitch, writes, src), s)
}

func (c *command) imageWithHost(m *Mem, origin, region [3]uint64, rowPitch, slicePitch uint64, a access, host Data) error {
	own, err := c.checkImage("image", m, origin, region)
	if err != nil {
		return err
	}
	inHost, err := m.image.hostBox(region, rowPitch, slicePitch, InvalidValue)
	if err != nil {
		return err
	}
	return c.withHost(m, own, a, host, inHost)
}

// CopyImage copies a region of pixels between images of one format.
func (q *Queue) CopyImage(src, dst *Mem, from, to, region [3]uint64, s Sync) error {
	c := q.newCommand(CommandCopyImage)
	return q.enqueue(c, c.copyImage(src, dst, from, to, region), s)
}

func (c *command) copyImage(src, dst *Mem, from, to, region [3]uint64) error {
	source, srcErr := c.checkImage("src_image", src, from, region)
	destination, dstErr := c.checkImage("dst_image", dst, to, region)
	if err := firstError(srcErr, dstErr); err != nil {
		return err
	}
	if src.image.Format != dst.image.Format {
		return Errorf(ImageFormatMismatch, "src_image and dst_image have different formats")
	}
	return c.copyBoxes(src, source, dst, destination)
}

// CopyImageToBuffer copies a region of pixels, without gaps, into a buffer from offset on.
func (q *Queue) CopyImageToBuffer(src, dst *Mem, origin, region [3]uint64, offset uint64, s Sync) error {
	c := q.newCommand(CommandCopyImageToBuffer)
	return q.enqueue(c, c.imageWithBuffer(src, origin, region, reads, dst, offset), s)
}

// CopyBufferToImage is the reverse of CopyImageToBuffer.
func (q *Queue) CopyBufferToImage(src, dst *Mem, offset uint64, origin, region [3]uint64, s Sync) error {
	c := q.newCommand(CommandCopyBufferToImage)
	return q.enqueue(c, c.imageWithBuffer(dst, origin, region, writes, src, offset), s)
}

func (c *command) imageWithBuffer(image *Mem, origin, region [3]uint64, a access, buffer *Mem, offset uint64) error {
	pixels, err := c.checkImage("the image", image, origin, region)
	if err = firstError(c.checkBuffer("the buffer", buffer), err, c.checkRange("the buffer", buffer, offset, pixels.bytes())); err != nil {
		return err
	}
	if image.parent == buffer && image.image.Type == MemObjectImage1DBuffer {
		return Errorf(InvalidMemObject, "the image was made from the buffer")
	}
	if a == reads {
		return c.copyBoxes(image, pixels, buffer, packed(offset, pixels.size))
	}
	return c.copyBoxes(buffer, packed(offset, pixels.size), image, pixels)
}

// FillImage sets a region of pixels to a colour: four float32, int32 or uint32
// values as suits the format, or one float32 for a depth.
func (q *Queue) FillImage(image *Mem, color Data, origin, region [3]uint64, s Sync) error {
	c := q.newCommand(CommandFillImage)
	return q.enqueue(c, c.fillImage(image, color, origin, region), s)
}

func (c *command) fillImage(m *Mem, color Data, origin, region [3]uint64) error {
	b, err := c.checkImage("image", m, origin, region)
	if err != nil {
		return err
	}
	format := m.image.Format
	if err := color.require("fill_color", format.colorSize()); err != nil {
		return err
	}
	return c.fillBox(m, b, format.pixel(View[byte](Raw(color.pointer, format.colorSize()))))
}

// MapImage is Map for a region of pixels.
func (q *Queue) MapImage(image *Mem, flags uint64, origin, region [3]uint64, s Sync) (Mapping, error) {
	c := q.newCommand(CommandMapImage)
	b, err := c.checkImage("image", image, origin, region)
	if err != nil {
		return Mapping{}, q.enqueue(c, err, s)
	}
	data, err := q.mapBox(c, image, flags, b, s)
	level, _ := image.image.level(origin)
	rowPitch, slicePitch := level.pitches()
	return Mapping{data, rowPitch, slicePitch}, err
}

package cl

import (
	"errors"

	"gocl/hw"
	"gocl/target"
)

// This file lets the hardware sample images. Every image is plain memory, on
// which all commands but launches work. A launch may take textures instead:
// copies in the driver's own layout, which are filled when the plain memory has
// changed, and emptied into it when something else needs what a kernel wrote.

// texture is an image's copy in one space.
type texture struct {
	hw.Texture
	space int
	// version is that of the storage whose pixels the texture has, or zero. The storage's lock guards it.
	version uint64
}

// stagedTexture is one that the storage does not track, so that each launch copies it in and perhaps out.
type stagedTexture struct {
	*texture
	written bool
}

var imageShapes = map[uint32]target.ImageShape{
	MemObjectImage1D: target.Image1D, MemObjectImage1DBuffer: target.Image1DBuffer, MemObjectImage1DArray: target.Image1DArray,
	MemObjectImage2D: target.Image2D, MemObjectImage2DArray: target.Image2DArray, MemObjectImage3D: target.Image3D,
}

func (f Format) encoding() hw.Encoding {
	switch f.Type {
	case UnsignedInt8, UnsignedInt16, UnsignedInt32:
		return hw.UnsignedInteger
	case SignedInt8, SignedInt16, SignedInt32:
		return hw.SignedInteger
	case SnormInt8, SnormInt16:
		return hw.SignedNormalized
	case HalfFloat, Float:
		return hw.FloatingPoint
	}
	if f.isSRGB() {
		return hw.SRGB
	}
	return hw.UnsignedNormalized
}

func (f Format) sources() [4]int {
	switch f.Order {
	case Intensity:
		return [4]int{}
	case Luminance:
		return [4]int{3: hw.One}
	}
	sources := [4]int{hw.Zero, hw.Zero, hw.Zero, hw.One}
	for channel, component := range f.channels() {
		sources[component] = channel
	}
	return sources
}

// textureDesc describes the image, whose pixels are at data, to a driver.
func (im *image) textureDesc(data hw.Address) *hw.TextureDesc {
	return &hw.TextureDesc{
		Shape: imageShapes[im.Type], Extent: im.extent,
		Plain:    hw.Side{Address: data, RowPitch: im.box.rowPitch, SlicePitch: im.box.slicePitch},
		Channels: len(im.Format.channels()), ChannelBytes: im.Format.channelSize(),
		Encoding: im.Format.encoding(), Sources: im.Format.sources(),
	}
}

// texture returns the image's texture on a queue's device, and makes it if need be. The caller holds no lock.
func (m *Mem) texture(q *Queue) (*texture, error) {
	slot := &m.image.textures[q.space]
	if t := slot.Load(); t != nil {
		return t, nil
	}
	texturer, ok := q.device.driver.(hw.Texturer)
	if !ok || m.image.Format.isPacked() || m.image.smaller != nil {
		return nil, hw.ErrNoSuchTexture
	}
	address, err := m.storage.address(q.space)
	if err != nil {
		return nil, err
	}
	made, err := texturer.NewTexture(m.image.textureDesc(address + hw.Address(m.offset)))
	if err != nil {
		return nil, err
	}
	if !slot.CompareAndSwap(nil, &texture{Texture: made, space: q.space}) {
		logFailure("closing a texture", made.Close())
	}
	return slot.Load(), nil
}

// tracks reports whether the storage can follow the command's use of an image's
// texture. It cannot within a command buffer, nor where a change may come by
// another way: through the buffer that the image is part of, or shared memory.
func (c *command) tracks(m *Mem) bool {
	return c.kind != CommandCommandBufferKHR && m.parent == nil && !m.storage.single
}

// chooseTextures reports whether a launch is to take its images as textures, which it does for all or none.
func (c *command) chooseTextures(k *Kernel, code *kernelCode) (bool, error) {
	if !code.takesTextures() {
		return false, nil
	}
	needed := code.NeedsTextures()
	for i, a := range k.args {
		if code.Args[i].Kind != target.ImageArg {
			continue
		}
		// Padded rows are copied one by one, which would cost more than the hardware gains.
		if im := a.mem.image; !needed && (!c.tracks(a.mem) || a.mem.size != product(im.extent)*im.pixelSize) {
			return false, nil
		}
		t, err := a.mem.texture(c.queue)
		if err == nil && code.Args[i].Access != target.ReadOnly && !t.Writable() {
			err = hw.ErrNoSuchTexture
		}
		switch {
		case err == nil:
		case !needed:
			return false, nil
		case errors.Is(err, hw.ErrNoSuchTexture):
			return false, k.refuse(ImageFormatNotSupported, i, "cannot be given to native code: %v", err)
		default:
			return false, k.refuse(MemObjectAllocationFailure, i, "cannot be used: %v", err)
		}
	}
	return true, nil
}

// useTexture follows command.use of a whole image, and returns the argument's value.
func (c *command) useTexture(m *Mem, a access) uint64 {
	t := m.image.textures[c.queue.space].Load()
	if c.tracks(m) {
		c.uses[len(c.uses)-1].texture = t
	} else {
		c.launch.staged = append(c.launch.staged, stagedTexture{t, a&writes != 0})
	}
	return t.Handle()
}

// submitStaged puts the copies of the staged textures around a launch.
func (l *launch) submitStaged(q hw.Queue) error {
	for _, t := range l.staged {
		if err := t.Load(q); err != nil {
			return err
		}
	}
	err := l.submitPieces(q)
	for _, t := range l.staged {
		if err == nil && t.written {
			err = t.Store(q)
		}
	}
	return err
}

// storeTexture brings the plain memory up to date with the texture that a kernel wrote last.
func (s *storage) storeTexture(on *command) error {
	t := s.ahead
	var err error
	if t.space == on.queue.space {
		err = s.arrive(span{0, s.size}, on, t.Store(on.Timeline.Driver))
	} else {
		err = s.context.spaces[t.space].serve(t.Store)
	}
	if err == nil {
		s.ahead = nil
	}
	return err
}

// loadTexture brings a texture up to date with the plain memory in its space, which is current.
func (s *storage) loadTexture(t *texture, on *command) error {
	var err error
	if t.version != s.version && len(s.replicas[t.space].current) > 0 {
		err = s.arrive(span{0, s.size}, on, t.Load(on.Timeline.Driver))
	}
	if err == nil {
		t.version = s.version
	}
	return err
}

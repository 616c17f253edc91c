package hw

// GLImporter is a Device that can reach OpenGL's objects without a trip through the host.
type GLImporter interface {
	// ImportGL fails for an object that the driver cannot reach. It, and the result's methods,
	// need a context of the object's share group to be current on the calling thread.
	ImportGL(GLObject) (GLImport, error)
}

// GLObject is a buffer, or the 2D layers of a renderbuffer or of a texture's level.
type GLObject struct {
	// Target is OpenGL's number for what the object is bound to, or zero for a buffer.
	Target, Name, Level uint32
	// FirstLayer picks a cube's face. Offset is where a buffer's bytes start.
	FirstLayer uint32
	Offset     uint64
	// Size is bytes, rows and layers.
	Size [3]uint64
}

// GLImport is a GLObject that a device can copy.
type GLImport interface {
	// Copy submits a copy from or to the device's memory, which has no gaps. Unless it has
	// the object already, it first takes that from OpenGL, after the current context's work.
	Copy(q Queue, plain Address, toGL bool) error
	// Return submits giving the object back, if it is taken. Each change of hands costs the device a switch of context.
	Return(Queue) error
	Close() error
}

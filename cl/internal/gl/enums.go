package gl

// The targets of objects, as OpenGL numbers them.
const (
	Buffer           = 0x8892 // GL_ARRAY_BUFFER
	Renderbuffer     = 0x8D41
	Texture1D        = 0x0DE0
	Texture2D        = 0x0DE1
	Texture3D        = 0x806F
	Texture1DArray   = 0x8C18
	Texture2DArray   = 0x8C1A
	TextureRectangle = 0x84F5
	TextureBuffer    = 0x8C2A
	TextureCubeMap   = 0x8513
	// FirstCubeFace is GL_TEXTURE_CUBE_MAP_POSITIVE_X, which the other five follow.
	FirstCubeFace = 0x8515
)

// Queries.
const (
	bufferSize                 = 0x8764
	renderbufferWidth          = 0x8D42
	renderbufferHeight         = 0x8D43
	renderbufferInternalFormat = 0x8D44
	renderbufferSamples        = 0x8CAB
	textureWidth               = 0x1000
	textureHeight              = 0x1001
	textureDepth               = 0x8071
	textureInternalFormat      = 0x1003
	textureBorder              = 0x1005
	textureBaseLevel           = 0x813C
	textureMaxLevel            = 0x813D
	textureBufferBinding       = 0x8C2D // GL_TEXTURE_BUFFER_DATA_STORE_BINDING
	textureBufferOffset        = 0x919D
)

// Transfers.
const (
	unpackAlignment        = 0x0CF5
	packAlignment          = 0x0D05
	clampReadColor         = 0x891C
	copyReadBuffer         = 0x8F36
	streamCopy             = 0x88E2
	mapRead                = 1
	readFramebuffer        = 0x8CA8
	drawFramebuffer        = 0x8CA9
	colorAttachment        = 0x8CE0
	depthAttachment        = 0x8D00
	depthStencilAttachment = 0x821A
	depthBufferBit         = 0x0100
	stencilBufferBit       = 0x0400
	colorBufferBit         = 0x4000
	nearest                = 0x2600
)

// Sync objects.
const (
	syncGPUCommandsComplete = 0x9117
	timeoutExpired          = 0x911B
	syncFlushCommands       = 1
	timeoutIgnored          = 1<<64 - 1
)

// The channels of a pixel in memory.
const (
	Red            = 0x1903
	RG             = 0x8227
	RGBA           = 0x1908
	RedInteger     = 0x8D94
	RGInteger      = 0x8228
	RGBAInteger    = 0x8D99
	DepthComponent = 0x1902
	DepthStencil   = 0x84F9
)

// The types of those channels.
const (
	Byte                     = 0x1400
	UnsignedByte             = 0x1401
	Short                    = 0x1402
	UnsignedShort            = 0x1403
	Int                      = 0x1404
	UnsignedInt              = 0x1405
	Float                    = 0x1406
	HalfFloat                = 0x140B
	UnsignedInt248           = 0x84FA
	Float32UnsignedInt248Rev = 0x8DAD
)

package cl

import (
	"gocl/cl/internal/gl"
	"gocl/internal/contain"
)

// glProperties are those of a context that name one of OpenGL's.
type glProperties struct{ context, glx, egl, others uint64 }

// take reports whether a property is one of them.
func (g *glProperties) take(name, value uint64) bool {
	switch name {
	case GLContextKHR:
		g.context = value
	case GLXDisplayKHR:
		g.glx = value
	case EGLDisplayKHR:
		g.egl = value
	case WGLHdcKHR, CGLSharegroupKHR:
		g.others |= value
	default:
		return false
	}
	return true
}

// share returns nil if the properties name no context.
func (g *glProperties) share() (shared *gl.Context, err error) {
	switch {
	case *g == glProperties{}:
		return nil, nil
	case g.others != 0 || g.glx != 0 && g.egl != 0:
		return nil, Errorf(InvalidOperation, "the properties must have one of CL_GLX_DISPLAY_KHR and CL_EGL_DISPLAY_KHR, and no other display")
	case g.context == 0 || g.glx|g.egl == 0:
		return nil, Errorf(InvalidGLSharegroupReferenceKHR, "sharing with OpenGL needs both CL_GL_CONTEXT_KHR and a display")
	case g.glx != 0:
		shared, err = gl.ShareGLX(uintptr(g.glx), uintptr(g.context))
	default:
		shared, err = gl.ShareEGL(uintptr(g.egl), uintptr(g.context))
	}
	if err != nil {
		return nil, &Error{InvalidGLSharegroupReferenceKHR, err}
	}
	return shared, nil
}

// GLContextInfo answers clGetGLContextInfoKHR. Every device can share with any context, and the default one does it best.
func (p *Platform) GLContextInfo(properties Properties, param uint32) (any, error) {
	_, graphics, err := p.contextProperties(properties)
	if CodeOf(err) == InvalidProperty {
		err = Errorf(InvalidValue, "properties is not valid: %v", err)
	}
	if err != nil {
		return nil, err
	}
	shared, err := graphics.share()
	if err != nil {
		return nil, err
	}
	if shared == nil {
		return nil, Errorf(InvalidGLSharegroupReferenceKHR, "properties names no OpenGL context")
	}
	shared.Close()
	switch param {
	case CurrentDeviceForGLContextKHR:
		return append([]*Device{}, p.devices[:min(len(p.devices), 1)]...), nil
	case DevicesForGLContextKHR:
		return append([]*Device{}, p.devices...), nil
	}
	return nil, unknownQuery("an OpenGL context", param)
}

func (c *Context) requireGL() error {
	if c.gl == nil {
		return Errorf(InvalidContext, "the context was not made from an OpenGL context")
	}
	return nil
}

// NewEventFromGL returns an event that completes with a GLsync.
func (c *Context) NewEventFromGL(sync uintptr) (*Event, error) {
	if err := c.requireGL(); err != nil {
		return nil, err
	}
	wait, err := c.gl.Fence(sync)
	if err != nil {
		return nil, &Error{InvalidGLObject, err}
	}
	e := c.newHostEvent(CommandGLFenceSyncObjectKHR)
	e.counts.Add(oneReference)
	contain.Go(func() {
		defer e.drop()
		e.state.SetResult(wait())
	})
	return e, nil
}

package ptx

import "gocl/compiler/ir"

// lookup names one use of a hardware filter, which gives all four channels.
type lookup struct {
	block        *ir.Block
	filter, x, y *ir.Value
}

func (e *emitter) filtered(v *ir.Value) string {
	key := lookup{v.Block, v.Args[0], v.Args[1], v.Args[2]}
	if e.lookup != key {
		e.lookup = key
		for i := range e.channels {
			e.channels[i] = e.newRegister(word)
		}
		place := vector(e.register(key.x), e.register(key.y))
		e.emit("tex.2d.v4.f32.f32", vector(e.channels[:]...), "["+e.register(key.filter)+","+place+"]")
	}
	return e.channels[v.Index]
}

package cl

// These stand for the names that commandbuffer.go still uses.
type timeline struct{}

func (*timeline) watchAll()                     {}
func (c *Context) eachTimeline(func(*timeline)) { c.watchAll() }
func (c *command) recycle()                     { c.Discard() }

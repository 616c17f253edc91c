package clc

import "gocl/compiler/clc/lower"

func (c *Config) detail() lower.Detail {
	switch {
	case c.Debug && c.OptDisable:
		return lower.Inspected
	case c.Debug || c.Annotated:
		return lower.Annotated
	}
	return lower.Bare
}

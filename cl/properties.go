package cl

import "slices"

// Properties is a list of names, each followed by its value. C's final zero is
// optional, and nil stands for a null list.
type Properties []uint64

// parse calls visit for each property, and returns the list as queries give it
// back. A name that comes twice or lacks a value gets the code bad.
func (p Properties) parse(bad Code, visit func(name, value uint64) error) ([]uint64, error) {
	if p == nil {
		return nil, nil
	}
	end := 0
	for ; end < len(p) && p[end] != 0; end += 2 {
		if end+1 == len(p) {
			return nil, Errorf(bad, "property %#x has no value", p[end])
		}
		for earlier := 0; earlier < end; earlier += 2 {
			if p[earlier] == p[end] {
				return nil, Errorf(bad, "property %#x is given twice", p[end])
			}
		}
		if err := visit(p[end], p[end+1]); err != nil {
			return nil, err
		}
	}
	return append(slices.Clone(p[:end]), 0), nil
}

func unknownProperty(code Code, name uint64) error {
	return Errorf(code, "property %#x is not supported here", name)
}

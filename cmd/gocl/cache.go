package main

import (
	"flag"
	"slices"

	"gocl/compiler/cache"
)

func setUpCache(*flag.FlagSet) action {
	return func(c console, operands []string) error {
		clearing := slices.Equal(operands, []string{"clear"})
		if len(operands) > 0 && !clearing {
			return usagef("the only operand is 'clear'")
		}
		store := cache.FromSettings()
		if store.Dir == "" {
			c.printf("The build cache is off.\n")
			return nil
		}
		if clearing {
			if err := store.Clear(); err != nil {
				return err
			}
		}
		entries, size, err := store.Usage()
		if err == nil {
			c.printf("Folder:  %s\nEntries: %d\nSize:    %.1f MiB of %d MiB\n", store.Dir, entries, float64(size)/(1<<20), store.Limit>>20)
		}
		return err
	}
}
